"""Blocks and removal requests."""

from alembic.operations import Operations
from sqlalchemy import Column, Double, Text

from kodybot.storage.tables.base import Id, key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "blocks",
        *map(key, ("bot", "site", "page")),
        required("url"),
        required("added_at", Double),
        required("note"),
        Column("via", Text),
    )
    op.create_table(
        "notices",
        key("id", Id),
        *map(required, ("kind", "bot", "url", "name", "email", "message")),
        *(required(name, Double) for name in ("received_at", "due_at")),
        Column("closed_at", Double),
        Column("outcome", Text),
    )
