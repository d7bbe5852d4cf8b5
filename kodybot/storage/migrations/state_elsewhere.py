"""Notes on watched addresses, and the products being migrated."""

from alembic.operations import Operations
from sqlalchemy import JSON, BigInteger, Column, Double

from kodybot.storage.tables.base import key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "watched",
        *map(key, ("task", "url", "subject")),
        required("site"),
        required("noted_at", Double),
        required("notes", JSON),
    )
    op.create_table(
        "migrated",
        key("store"),
        key("product_id", BigInteger),
        *map(required, ("site", "url")),
        required("product", JSON),
        Column("variations", JSON),
    )
