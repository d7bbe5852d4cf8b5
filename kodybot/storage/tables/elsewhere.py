"""What TodasBot compares other sites with on the next visit, and the products being migrated."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table

from kodybot.storage.tables.base import STATE, key, required

watched = Table(
    "watched",
    STATE,
    *map(key, ("task", "url", "subject")),
    required("site"),
    required("noted_at", Double),
    required("notes", JSON),
    info={"bot": "todas"},
)

migrated = Table(
    "migrated",
    STATE,
    key("store"),
    key("product_id", BigInteger),
    required("site"),
    required("url"),
    required("product", JSON),
    Column("variations", JSON(none_as_null=True)),
    info={"bot": "todas"},
)
