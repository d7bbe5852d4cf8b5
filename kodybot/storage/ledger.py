"""Reads the ledger. `kodybot.storage.paces` writes it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from kodybot.storage.database import Database
from kodybot.storage.tables.core import ledger


def requests_to(database: Database, site: str) -> Iterator[dict[str, Any]]:
    """Every request to a site, oldest first."""
    query = select(ledger).filter_by(site=site).order_by(ledger.c.id)
    with database.reading() as connection:
        rows = connection.execute(query.execution_options(yield_per=1000))
        yield from map(dict, rows.mappings())
