"""How far each task's last visit to a client's address got."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.storage.batcher import about
from kodybot.storage.findings import findings_of
from kodybot.storage.tables.verdicts import visits
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import site_of

# These are stored, so they cannot change.
READ, UNREAD, PENDING = "read", "unread", "pending"
"""Of the address that the visit was for. A pending check goes on after its visit."""
TROUBLED, LEFT = "troubled", "left"
"""Of another address on the way: it was refused or failed, or we chose not to read it."""
UNCONFIRMED, FAILED = "unconfirmed", "failed"
"""As `failure`: the site failed, and that could not be looked at again, or it could."""

_c = visits.c
_FAILING = select(visits).where(_c.subject.in_(bindparam("of", expanding=True)), _c.failure != "")
_OF_TASK = visits.delete().filter_by(subject=bindparam("subject"), task=bindparam("task"))
_OVER = _OF_TASK.filter_by(url=bindparam("url"))
_EARLIER = _OF_TASK.where(
    _c.run != bindparam("run"), _c.state != READ, _c.state != bindparam("lasts")
)
_FINISH = visits.update().filter_by(run=bindparam("by"), subject=bindparam("of"), state=PENDING)


class Address(NamedTuple):
    state: str
    reason: str = ""
    failure: str = ""


class Visit(NamedTuple):
    task: str
    bot: str
    run: str
    subject: str
    addresses: Mapping[str, Address]
    answered: Collection[str] = ()
    """Addresses without their query. Another task's failure at one of them is over."""
    stands_alone: bool = False
    """Its address is watched by itself, as an advert is, so no visit to another replaces it."""


@about(lambda visit: findings_of(visit.subject))
def save(tx: Transaction, done: list[Visit]) -> None:
    failing, over, earlier = _failing(tx, [visit.subject for visit in done]), [], []
    rows: dict[tuple[str, str, str], dict[str, Any]] = {}
    read = []
    for task, bot, run, subject, addresses, answered, stands_alone in done:
        over += [
            dict(subject=subject, task=row.task, url=row.url)
            for row in failing.get((bot, subject), ())
            if row.task != task and row.state != UNREAD and row.url.partition("?")[0] in answered
        ]
        common = dict(
            subject=subject, task=task, site=site_of(subject), bot=bot, run=run, at=tx.now
        )
        for url, address in addresses.items():
            rows[subject, task, url] = row = dict(common, url=url, **address._asdict())
            if address.state == READ:
                read.append(dict(row, read_at=tx.now))
        earlier.append(
            dict(subject=subject, task=task, run=run, lasts=UNREAD if stands_alone else READ)
        )
    tx.execute_many(_OVER, over)
    tx.upsert(visits, read)
    tx.upsert(visits, [row for row in rows.values() if row["state"] != READ])
    tx.execute_many(_EARLIER, earlier)


@about(lambda done: findings_of(done[1]))
def finish(tx: Transaction, done: list[tuple[str, str]]) -> None:
    """For each (run, subject), what was pending is done."""
    ended = dict(state=READ, reason="", read_at=tx.now)
    tx.execute_many(_FINISH, [dict(ended, by=run, of=subject) for run, subject in done])


def has_failed(tx: Transaction, wanted: list[tuple[str, str, str]]) -> list[bool]:
    """For each (bot, subject, address), whether the site failed there when it was last asked."""
    failing = _failing(tx, [subject for _, subject, _ in wanted])
    return [any(row.url == each[2] for row in failing.get(each[:2], ())) for each in wanted]


def _failing(tx: Transaction, subjects: list[str]) -> dict[tuple[str, str], list[Any]]:
    """By (bot, subject)."""
    found: dict[tuple[str, str], list[Any]] = {}
    for row in tx.execute(_FAILING, {"of": subjects}):
        found.setdefault((row.bot, row.subject), []).append(row)
    return found


def last(connection: Connection, sites: Iterable[str] | None = None) -> list[Any]:
    """The rows of `visits`, oldest first."""
    query = select(visits).order_by(visits.c.at, visits.c.url)
    return list(connection.execute(query.where(visits.c.site.in_(sites)) if sites else query))
