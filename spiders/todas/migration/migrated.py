"""The products of a migration, kept as they are read, so that a stopped run can go on."""

from typing import Any, NamedTuple

from sqlalchemy import func, select

from kodybot.storage.tables.elsewhere import migrated
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import site_of

_BATCH = 100


class Row(NamedTuple):
    product_id: int
    url: str
    product: dict[str, Any]
    variations: dict[str, Any] | None
    """None until they are read."""


class After(NamedTuple):
    store: str
    product_id: int
    only_unfinished: bool = False


def add(tx: Transaction, pages: list[tuple[str, list[Row]]]) -> None:
    """A product that is known keeps the variations read so far."""
    for store, rows in pages:
        tx.insert_new(migrated, _values(store, rows))


def replace(tx: Transaction, pages: list[tuple[str, list[Row]]]) -> None:
    for store, rows in pages:
        tx.upsert(migrated, _values(store, rows))


def next_rows(tx: Transaction, wanted: list[After]) -> list[list[Row]]:
    batches = []
    for store, product_id, only_unfinished in wanted:
        query = select(*(migrated.c[name] for name in Row._fields)).filter_by(store=store)
        query = query.where(migrated.c.variations.is_(None)) if only_unfinished else query
        query = query.where(migrated.c.product_id > product_id).order_by(migrated.c.product_id)
        batches.append([Row(*row) for row in tx.execute(query.limit(_BATCH))])
    return batches


def count(tx: Transaction, stores: list[str]) -> list[int]:
    query = select(func.count()).select_from(migrated)
    return [tx.execute(query.filter_by(store=store)).scalar_one() for store in stores]


def clear(tx: Transaction, stores: list[str]) -> None:
    tx.execute(migrated.delete().where(migrated.c.store.in_(stores)))


def _values(store: str, rows: list[Row]) -> list[dict[str, Any]]:
    return [dict(row._asdict(), store=store, site=site_of(store)) for row in rows]
