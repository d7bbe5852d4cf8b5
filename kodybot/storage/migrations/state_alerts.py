"""The queue of alerts."""

from alembic.operations import Operations
from sqlalchemy import Column, Double

from kodybot.storage.tables.base import key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "alerts", *map(key, ("event", "ref")), key("at", Double), Column("sent_at", Double)
    )
    op.create_table("alerting", key("channel"), required("since", Double))
