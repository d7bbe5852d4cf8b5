"""What a task noted of an address, to compare with or go on from next time."""

from copy import deepcopy
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.storage.batcher import about
from kodybot.storage.tables.elsewhere import watched
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import site_of

Notes = dict[str, Any]

_AT = select(watched).where(
    watched.c.task.in_(bindparam("tasks", expanding=True)),
    watched.c.url.in_(bindparam("urls", expanding=True)),
)


class Key(NamedTuple):
    task: str
    url: str
    subject: str = ""
    """Tells apart a task's notes on one address, such as those for two clients."""


def load(tx: Transaction, keys: list[Key]) -> list[Notes]:
    """Empty for an address that was never noted."""
    named = {"tasks": list({key.task for key in keys}), "urls": [key.url for key in keys]}
    notes = {Key(row.task, row.url, row.subject): row.notes for row in tx.execute(_AT, named)}
    return [deepcopy(notes.get(key) or {}) for key in keys]


@about(lambda change: [f"notes {change[0].url}"])
def save(tx: Transaction, changes: list[tuple[Key, Notes]]) -> None:
    rows = [
        dict(key._asdict(), site=site_of(key.url), noted_at=tx.now, notes=notes)
        for key, notes in changes
    ]
    tx.upsert(watched, rows)


def of_task(connection: Connection, task: str) -> dict[Key, Notes]:
    rows = connection.execute(select(watched).filter_by(task=task).order_by(watched.c.url))
    return {Key(task, row.url, row.subject): row.notes for row in rows}
