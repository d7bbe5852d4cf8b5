"""TodasBot's findings, the mutes on them, and what it remembers of each store."""

from sqlalchemy import JSON, Column, Double, Index, Table

from kodybot.storage.tables.base import STATE, Id, key, required

# One row for each period that a problem lasts: one that comes back gets a new row.
findings = Table(
    "findings",
    STATE,
    key("id", Id),
    *map(required, ("site", "subject", "task", "check", "url", "about")),
    *map(required, ("severity", "message", "evidence", "fix")),
    required("first_seen", Double),
    required("last_seen", Double),
    Column("resolved_at", Double),
    Index("findings_by_subject", "subject", "task", "resolved_at"),
    info={"bot": "todas"},
)

mutes = Table(
    "mutes",
    STATE,
    *map(key, ("subject", "check", "url")),
    required("site"),
    Column("until", Double),
    info={"bot": "todas"},
)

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
