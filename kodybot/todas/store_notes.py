"""The few facts that a store is compared with on the next visit, such as its theme."""

from hashlib import blake2s
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.items.findings import Case
from kodybot.storage.batcher import about
from kodybot.storage.findings import Mutes
from kodybot.storage.tables.stores import store_notes
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import site_of

_OF_STORES = select(store_notes).where(store_notes.c.store.in_(bindparam("urls", expanding=True)))


class Theme(NamedTuple):
    name: str
    """The name in the theme store (`schema_name`), not the merchant's own."""
    version: str
    theme_store_id: int | None
    """None for a theme that was not installed from the theme store, though it may come from it."""
    id: int | None = None
    """This store's copy of it."""


def digest(name: str) -> str:
    """Stands for a page or a product in the notes, which then hold nothing of it to remove."""
    return blake2s(name.encode(errors="replace"), digest_size=6).hexdigest()


def load(tx: Transaction, stores: list[str]) -> list[dict[str, Any]]:
    notes: dict[str, dict[str, Any]] = {store: {} for store in stores}
    for row in tx.execute(_OF_STORES, {"urls": stores}):
        notes[row.store][row.name] = row.value
    return [dict(notes[store]) for store in stores]


@about(lambda change: [f"notes {change[0]}"])
def save(tx: Transaction, changes: list[tuple[str, dict[str, Any]]]) -> None:
    rows = [
        dict(store=store, name=name, site=site_of(store), noted_at=tx.now, value=value)
        for store, notes in changes
        for name, value in notes.items()
    ]
    tx.upsert(store_notes, rows)


def muted(tx: Transaction, wanted: list[tuple[str, list[Case]]]) -> list[list[Case]]:
    """Which of each store's findings are muted."""
    mutes = Mutes(tx.connection, (store for store, _ in wanted), tx.now)
    return [[f for f in found if mutes.cover(store, f.check, f.url)] for store, found in wanted]


def themes(connection: Connection) -> dict[str, Theme]:
    """The theme that the night watch last saw, by the store's registered address."""
    rows = connection.execute(select(store_notes).filter_by(name="theme"))
    return {row.store: Theme(**row.value) for row in rows}
