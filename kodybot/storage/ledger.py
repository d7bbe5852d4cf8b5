"""Reads the ledger. `kodybot.storage.paces` writes it."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from sqlalchemy import Connection, func, or_, select

from kodybot.storage.clients import bare_host
from kodybot.storage.database import Database
from kodybot.storage.tables.core import ledger
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import site_of

# What `robots_rule` holds where no rule decided. These are stored, so they cannot change.
NOT_APPLICABLE, ON_MANDATE = "does not apply", "not obeyed, on the owner's mandate"
UNREADABLE = "unreadable"
"""The reason follows in brackets."""
_LATELY_ROWS, _LATELY_SECONDS = 5000, 3 * 86400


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


def has_asked(connection: Connection, url: str) -> bool:
    """Whether any request has gone to its host, with or without www. A bare domain is all in it."""
    query = select(ledger.c.id).filter_by(site=site_of(url)).limit(1)
    if (host := bare_host(url)) != site_of(url):
        forms = product(("http://", "https://"), ("", "www."), [host], "/:")
        starts = (ledger.c.url.startswith("".join(each), autoescape=True) for each in forms)
        query = query.where(or_(*starts))
    return connection.scalar(query) is not None


def answered_lately(tx: Transaction, calls: list[None]) -> list[list[str]]:
    """An address on each of the sites that were last to answer."""
    last = select(ledger).order_by(ledger.c.id.desc()).limit(_LATELY_ROWS).subquery()
    answered = last.c.status.is_not(None) & (last.c.at > tx.now - _LATELY_SECONDS)
    query = select(func.min(last.c.url)).where(answered).group_by(last.c.site)
    return [list(tx.execute(query.order_by(func.max(last.c.id).desc())).scalars())] * len(calls)
