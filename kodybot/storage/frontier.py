"""Every address that the crawler knows, and when each is due.

An address that was never visited is due at 0, and ties go by id, which makes the crawl breadth
first. A process holds an address while it visits it, and must keep renewing the hold, so a
killed process gives its addresses back within `HOLD` seconds.
"""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.storage.database import Transaction
from kodybot.storage.tables.codai import frontier

HOLD = 10

_c = frontier.c


class Entry(NamedTuple):
    id: int
    url: str
    due_at: float
    held_until: float | None
    visited_at: float | None
    etag: str | None
    last_modified: str | None
    reason: str | None


class Visited(NamedTuple):
    entry_id: int
    due_in: float
    etag: str | None
    last_modified: str | None
    reason: str | None
    """Why the page is not in the index."""


class Report(NamedTuple):
    site: str
    due_by: float
    visits: list[Visited]
    links: tuple[str, list[str]]
    """A site, which after a redirect may be another one, and addresses on it."""


_ENTRIES = select(*(_c[name] for name in Entry._fields))
_IS_DUE = _c.due_at <= bindparam("due_by")
_DUE = _ENTRIES.where(_c.site == bindparam("site"), _IS_DUE).order_by(_c.due_at, _c.id).limit(1)
_FREE = _DUE.where(_c.held_until.is_(None) | (_c.held_until < bindparam("now")))
_BY_URL = _ENTRIES.where(_c.url == bindparam("url"))
_UPDATE = frontier.update().where(_c.id == bindparam("entry_id"))
_RENEW = _UPDATE.where(_c.held_until.is_not(None))


def some_addresses(connection: Connection) -> list[str]:
    return list(connection.execute(select(_c.url).order_by(_c.id).limit(100)).scalars())


def add(tx: Transaction, batches: list[tuple[str, list[str]]]) -> None:
    """Adds each site's addresses, unless they are known."""
    rows = [{"url": url, "site": site, "due_at": 0} for site, urls in batches for url in urls]
    tx.insert_new(frontier, rows)


def due_sites(tx: Transaction, times: list[float]) -> list[list[str]]:
    query = select(_c.site).where(_IS_DUE).distinct()
    return [tx.execute(query, {"due_by": due_by}).scalars().all() for due_by in times]


def has_due(tx: Transaction, wanted: list[tuple[str, float]]) -> list[bool]:
    """Whether anything on the site is due, held or not."""
    return [
        tx.execute(_DUE, {"site": site, "due_by": due_by}).first() is not None
        for site, due_by in wanted
    ]


def take_next(tx: Transaction, wanted: list[tuple[str, float]]) -> list[Entry | None]:
    """Holds each site's first address that is due and free."""
    rows = [
        tx.execute(_FREE, {"site": site, "due_by": due_by, "now": tx.now}).first()
        for site, due_by in wanted
    ]
    _hold(tx, [row.id for row in rows if row])
    return [Entry(*row) if row else None for row in rows]


def take(tx: Transaction, wanted: list[tuple[str, str, float | None]]) -> list[Entry | None]:
    """Holds each (site, address). Given a time, only if it is free and was due by then."""
    add(tx, [(site, [url]) for site, url, _ in wanted])
    entries: list[Entry | None] = []
    for _, url, due_by in wanted:
        entry = Entry(*tx.execute(_BY_URL, {"url": url}).one())
        if due_by is None or (entry.due_at <= due_by and (entry.held_until or 0) < tx.now):
            _hold(tx, [entry.id])
            entries.append(entry)
        else:
            entries.append(None)
    return entries


def renew(tx: Transaction, entry_ids: list[int]) -> None:
    tx.execute_many(_RENEW, [{"entry_id": each, "held_until": tx.now + HOLD} for each in entry_ids])


def give_back(tx: Transaction, entry_ids: list[int]) -> None:
    tx.execute_many(_UPDATE, [{"entry_id": each, "held_until": None} for each in entry_ids])


def finish(tx: Transaction, reports: list[Report]) -> list[bool]:
    """Records each visit with the links it found, and says whether its site has more due."""
    add(tx, [report.links for report in reports])
    rows = [visit._asdict() for report in reports for visit in report.visits]
    for row in rows:
        row.update(due_at=tx.now + row.pop("due_in"), held_until=None, visited_at=tx.now)
    tx.execute_many(_UPDATE, rows)
    return has_due(tx, [(report.site, report.due_by) for report in reports])


def _hold(tx: Transaction, entry_ids: list[int]) -> None:
    tx.execute_many(
        _UPDATE, [{"entry_id": each, "held_until": tx.now + HOLD} for each in entry_ids]
    )
