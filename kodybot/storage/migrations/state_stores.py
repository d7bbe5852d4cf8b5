"""Findings, mutes and notes on stores."""

from alembic.operations import Operations
from sqlalchemy import JSON, Column, Double

from kodybot.storage.tables.base import Id, key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "findings",
        key("id", Id),
        *map(required, ("site", "subject", "task", "check", "url", "about")),
        *map(required, ("severity", "message", "evidence", "fix")),
        required("first_seen", Double),
        required("last_seen", Double),
        Column("resolved_at", Double),
    )
    op.create_index("findings_by_subject", "findings", ["subject", "task", "resolved_at"])
    op.create_table(
        "mutes", *map(key, ("subject", "check", "url")), required("site"), Column("until", Double)
    )
    op.create_table(
        "store_notes",
        *map(key, ("store", "name")),
        required("site"),
        required("noted_at", Double),
        required("value", JSON),
    )
