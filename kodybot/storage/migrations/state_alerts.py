"""Tables: alerts."""

from alembic.operations import Operations


def upgrade(op: Operations) -> None:
    pass
