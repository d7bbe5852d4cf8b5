"""The latest item of each kind that each task has for an address."""

from typing import Any

from sqlalchemy import bindparam, select

from kodybot.storage.database import Transaction
from kodybot.storage.tables.core import results

_LATEST = (
    select(results.c.url, results.c.kind, results.c.item)
    .where(results.c.url.in_(bindparam("urls", expanding=True)))
    .order_by(results.c.stored_at)
)


def save(tx: Transaction, rows: list[dict[str, Any]]) -> None:
    tx.upsert(results, [dict(row, stored_at=tx.now) for row in rows])


def latest(tx: Transaction, wanted: list[tuple[str, str]]) -> list[dict[str, Any] | None]:
    """The newest item for each (address, kind), from any task."""
    rows = tx.execute(_LATEST, {"urls": [url for url, _ in wanted]}).all()
    items = {(url, kind): item for url, kind, item in rows}
    return [items.get(key) for key in wanted]
