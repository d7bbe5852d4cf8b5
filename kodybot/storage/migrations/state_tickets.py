"""On PostgreSQL the ledger's ids come from its sequence, which earlier releases left unused."""

from alembic.operations import Operations


def upgrade(op: Operations) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('ledger', 'id'), max(id)) FROM ledger")
