"""What TodasBot remembers of each store."""

from sqlalchemy import JSON, Double, Table

from kodybot.storage.tables.base import STATE, key, required

store_notes = Table(
    "store_notes",
    STATE,
    *map(key, ("store", "name")),
    required("site"),
    required("noted_at", Double),
    required("value", JSON),
    # The notes quote the home page, so a block on it takes them.
    info={"bot": "todas", "addresses": ("store",)},
)
