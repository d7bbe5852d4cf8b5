"""Reads the ledger. `kodybot.storage.paces` writes it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, func, select

from kodybot.storage.database import Database
from kodybot.storage.tables.core import ledger

# What `robots_rule` holds where no rule decided. These are stored, so they cannot change.
NOT_APPLICABLE, ON_MANDATE = "does not apply", "not obeyed, on the owner's mandate"
UNREADABLE = "unreadable"
"""The reason follows in brackets."""


def requests_to(
    database: Database, site: str, since: float | None = None, before: float | None = None
) -> Iterator[dict[str, Any]]:
    """The requests to a site, oldest first."""
    query = select(ledger).filter_by(site=site).order_by(ledger.c.id)
    if since is not None:
        query = query.where(ledger.c.at >= since)
    if before is not None:
        query = query.where(ledger.c.at < before)
    with database.reading() as connection:
        rows = connection.execute(query.execution_options(yield_per=1000))
        yield from map(dict, rows.mappings())


def size(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(ledger)).scalar_one()
