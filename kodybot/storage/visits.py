"""How far each task's last visit to a client's address got."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.storage.batcher import about
from kodybot.storage.database import Transaction
from kodybot.storage.findings import findings_of
from kodybot.storage.tables.verdicts import visits
from kodybot.web.urls import site_of

# These are stored, so they cannot change.
READ, UNREAD, PENDING = "read", "unread", "pending"
"""Of the address that the visit was for. A pending check goes on after its visit."""
TROUBLED, LEFT = "troubled", "left"
"""Of another address on the way: it was refused or failed, or we chose not to read it."""
UNCONFIRMED, FAILED = "unconfirmed", "failed"
"""As `failure`: the site failed, and that could not be looked at again, or it could."""

_FAILING = select(visits).filter_by(subject=bindparam("of"), bot=bindparam("by"))
_FAILING = _FAILING.where(visits.c.failure != "")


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
    for task, bot, run, subject, addresses, answered, stands_alone in done:
        of_subject = visits.delete().filter_by(subject=subject)
        for row in tx.execute(_FAILING, {"of": subject, "by": bot}).all():
            if row.task != task and row.state != UNREAD and row.url.partition("?")[0] in answered:
                tx.execute(of_subject.filter_by(task=row.task, url=row.url))
        common = dict(subject=subject, task=task, site=site_of(subject), bot=bot, run=run)
        rows = [dict(common, at=tx.now, url=url, **it._asdict()) for url, it in addresses.items()]
        tx.upsert(visits, [dict(row, read_at=tx.now) for row in rows if row["state"] == READ])
        tx.upsert(visits, [row for row in rows if row["state"] != READ])
        lasting = (READ, UNREAD) if stands_alone else (READ,)
        earlier = of_subject.filter_by(task=task).where(visits.c.run != run)
        tx.execute(earlier.where(visits.c.state.not_in(lasting)))


@about(lambda done: findings_of(done[1]))
def finish(tx: Transaction, done: list[tuple[str, str]]) -> None:
    """For each (run, subject), what was pending is done."""
    for run, subject in done:
        pending = visits.update().filter_by(run=run, subject=subject, state=PENDING)
        tx.execute(pending.values(state=READ, reason="", read_at=tx.now))


def has_failed(tx: Transaction, wanted: list[tuple[str, str, str]]) -> list[bool]:
    """For each (bot, subject, address), whether the site failed there when it was last asked."""
    return [
        any(row.url == url for row in tx.execute(_FAILING, {"of": subject, "by": bot}))
        for bot, subject, url in wanted
    ]


def last(connection: Connection, sites: Iterable[str] | None = None) -> list[Any]:
    """The rows of `visits`, oldest first."""
    query = select(visits).order_by(visits.c.at, visits.c.url)
    return list(connection.execute(query.where(visits.c.site.in_(sites)) if sites else query))
