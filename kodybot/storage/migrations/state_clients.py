"""Named clients, and the acknowledgement of a finding."""

from alembic.operations import Operations
from sqlalchemy import JSON, Column, Double, Text

from kodybot.storage.tables.base import key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "clients",
        key("folded"),
        required("name"),
        required("language"),
        required("alerts_to", JSON),
        required("min_severity"),
    )
    op.add_column("findings", Column("acknowledged_at", Double))
    op.add_column("findings", Column("note", Text))
