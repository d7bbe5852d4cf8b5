"""How long codai leaves a busy site alone. It holds for every process and later runs."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from kodybot.storage.database import Transaction
from kodybot.storage.tables.codai import backoffs
from kodybot.storage.tables.core import pauses

FIRST_REST, LONGEST_REST = 4, 7 * 24 * 3600
LONGEST_WAIT = 60
"""A run waits out a rest up to this long. With more of it left, the site is skipped."""

_LONGEST_UNASKED = 24 * 3600
_END = backoffs.delete().where(
    backoffs.c.site == bindparam("site"),
    backoffs.c.token == bindparam("token"),
    backoffs.c.until <= bindparam("now"),
)


class Rest(NamedTuple):
    site: str
    token: str


def begin(tx: Transaction, busy: list[tuple[Rest, float]]) -> list[float]:
    """Rests each site for as long as it asked, and at least twice as long as the last time."""
    lengths = []
    for rest, asked_for in busy:
        key = rest._asdict()
        row = tx.execute(select(backoffs).filter_by(**key)).first()
        step = min(row.step * 2, _LONGEST_UNASKED) if row else FIRST_REST
        until = max(tx.now + min(max(step, asked_for), LONGEST_REST), row.until if row else 0)
        tx.upsert(backoffs, [{**key, "step": step, "until": until}])
        lengths.append(until - tx.now)
        _pause(tx, rest, min(until, tx.now + LONGEST_WAIT))
    return lengths


def left(tx: Transaction, rests: list[Rest]) -> list[float]:
    """The seconds left of each rest. One that is about to end is left to the pace."""
    query = select(backoffs).where(backoffs.c.site.in_({rest.site for rest in rests}))
    ends = {Rest(row.site, row.token): row.until for row in tx.execute(query).all()}
    for rest, until in ends.items():
        if tx.now < until <= tx.now + LONGEST_WAIT:
            _pause(tx, rest, until)
    return [max(0, ends.get(rest, 0) - tx.now) for rest in rests]


def end(tx: Transaction, rests: list[Rest]) -> None:
    """The site has answered well again, so the next rest starts from the shortest."""
    tx.execute_many(_END, [{**rest._asdict(), "now": tx.now} for rest in rests])


def _pause(tx: Transaction, rest: Rest, until: float) -> None:
    """Holds back the requests that are already waiting for their turn, in any process."""
    tx.upsert(pauses, [{**rest._asdict(), "until": until, "night": "", "waited": 0}])
