"""What keeps a pace, and shows that it was kept, when the clock is stepped."""

from alembic.operations import Operations
from sqlalchemy import Column, Double, Text


def upgrade(op: Operations) -> None:
    op.add_column("paces", Column("boot", Text))
    op.add_column("paces", Column("uptime", Double))
    op.add_column("ledger", Column("clock_step", Double))
