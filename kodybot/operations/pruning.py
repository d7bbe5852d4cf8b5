"""Deletes what has been kept for as long as it should be."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import bindparam, select

from kodybot.storage.alerts import LOOK_BACK
from kodybot.storage.database import Database
from kodybot.storage.tables import alerts, core, kody, removal, verdicts
from kodybot.storage.transaction import Transaction
from kodybot.utils.parts import in_parts

LEDGER_KEPT = timedelta(days=400)
RESULTS_KEPT = timedelta(days=90)

_AGES = (
    ("ledger rows", core.ledger.c.at, LEDGER_KEPT),
    ("runs", core.runs.c.started_at, LEDGER_KEPT),
    ("resolved findings", verdicts.findings.c.resolved_at, LEDGER_KEPT),
    ("findings that nothing looks at", verdicts.findings.c.last_seen, 2 * LEDGER_KEPT),
    ("visits", verdicts.visits.c.at, RESULTS_KEPT),
    ("answers of links", kody.link_answers.c.checked_at, LEDGER_KEPT),
    ("places of links", kody.link_places.c.seen_at, LEDGER_KEPT),
    ("closed notices", removal.notices.c.closed_at, LEDGER_KEPT),
    ("results", core.results.c.stored_at, RESULTS_KEPT),
    ("sent alerts", alerts.alerts.c.sent_at, timedelta(seconds=2 * LOOK_BACK)),
    ("alerts that had nowhere to go", alerts.alerts.c.at, LEDGER_KEPT),
    ("robots.txt answers", core.robots.c.fetched_at, timedelta(days=2)),
    ("marks of what was asked", core.asked.c.at, timedelta(days=40)),
    ("paces", core.paces.c.ends_at, timedelta(days=2)),
    ("pauses", core.pauses.c.until, timedelta(days=2)),
    ("locks", core.locks.c.until, timedelta(days=2)),
)
# On SQLite, running crawls wait for each deletion.
_AT_A_TIME = 1000
_FOUND_AT_A_TIME = 50_000


def prune(database: Database) -> Iterator[tuple[str, int]]:
    """Each kind of thing, with how many were deleted."""
    with database.writing() as tx:
        now = tx.now
    for name, column, kept in _AGES:
        key, total, rows = list(column.table.primary_key), 0, None
        is_old = column < now - kept.total_seconds()
        # With the keys in one list, SQLite would read the whole table for each deletion.
        delete = column.table.delete().where(is_old, *(c == bindparam(c.name) for c in key))
        while rows is None or len(rows) == _FOUND_AT_A_TIME:
            # Looking for them may mean reading the whole table, so it takes no lock.
            with database.reading() as connection:
                found = connection.execute(select(*key).where(is_old).limit(_FOUND_AT_A_TIME))
                rows = list(map(dict, found.mappings()))
            for some in in_parts(rows, _AT_A_TIME):
                database.transact(partial(Transaction.execute_many, statement=delete, rows=some))
            total += len(rows)
        yield name, total


def prune_images(folder: Path, now: float) -> int:
    """An image is written again each time it is fetched, so an old one has no result left."""
    old = [
        path
        for path in folder.glob("*")
        if path.stat().st_mtime < now - RESULTS_KEPT.total_seconds()
    ]
    for path in old:
        path.unlink(missing_ok=True)
    return len(old)
