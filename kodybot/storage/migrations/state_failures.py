"""For how long each page and origin has been failing.

It starts from nothing: the failures that were counted before may have been our own.
"""

from alembic.operations import Operations
from sqlalchemy import Column, Double


def upgrade(op: Operations) -> None:
    for table in ("frontier", "origins"):
        for name in ("failed_at", "failing_for"):
            op.add_column(table, Column(name, Double))
