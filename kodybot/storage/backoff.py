"""How long codai leaves a busy site alone. It holds for every process and later runs."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from kodybot.storage.batcher import about
from kodybot.storage.pauses import pace_of
from kodybot.storage.tables.codai import backoffs
from kodybot.storage.tables.core import pauses
from kodybot.storage.transaction import Transaction

SHORTEST, LONGEST = 4, 7 * 24 * 3600

_LONGEST_UNASKED = 24 * 3600
_END = backoffs.delete().where(
    backoffs.c.site == bindparam("site"),
    backoffs.c.token == bindparam("token"),
    backoffs.c.until <= bindparam("now"),
)


class Backoff(NamedTuple):
    site: str
    token: str


@about(lambda busy: pace_of(busy[0].site))
def begin(tx: Transaction, busy: list[tuple[Backoff, float]]) -> list[float]:
    """Pauses each site for as long as it asked, and at least twice as long as the last time."""
    lengths = []
    for backoff, asked_for in busy:
        key = backoff._asdict()
        row = tx.execute(select(backoffs).filter_by(**key)).first()
        step = min(row.step * 2, _LONGEST_UNASKED) if row else SHORTEST
        until = max(tx.now + min(max(step, asked_for), LONGEST), row.until if row else 0)
        tx.upsert(backoffs, [{**key, "step": step, "until": until}])
        lengths.append(until - tx.now)
        # The pause is what holds requests back, in every process.
        tx.upsert(pauses, [{**key, "until": until, "night": "", "waited": 0}])
    return lengths


@about(lambda backoff: pace_of(backoff.site))
def end(tx: Transaction, sites: list[Backoff]) -> None:
    """The site has answered well again, so the next back-off starts from the shortest."""
    tx.execute_many(_END, [{**site._asdict(), "now": tx.now} for site in sites])
