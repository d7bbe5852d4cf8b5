"""codai's frontier and index."""

from sqlalchemy import (
    DDL,
    Column,
    Double,
    Index,
    Table,
    Text,
    event,
)

from kodybot.storage.tables.base import INDEX, STATE, Id, key, required

frontier = Table(
    "frontier",
    STATE,
    key("id", Id),
    required("url"),
    required("site"),
    required("due_at", Double),
    Column("held_until", Double),
    Column("visited_at", Double),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("reason", Text),
    Index("frontier_by_url", "url", unique=True),
    Index("frontier_by_due", "site", "due_at", "id"),
)

pages = Table(
    "pages",
    INDEX,
    key("id", Id),
    required("url"),
    required("site"),
    required("title"),
    required("language"),
    Column("published_at", Text),
    required("changed_at", Double),
    required("fetched_at", Double),
    required("text"),
    Index("pages_by_url", "url", unique=True),
)

for _dialect, _statement in (
    ("sqlite", "CREATE VIRTUAL TABLE page_terms USING fts5(title, body, tokenize = 'ascii')"),
    (
        "postgresql",
        "CREATE TABLE page_terms "
        "(id bigint PRIMARY KEY, length int NOT NULL, terms jsonb NOT NULL)",
    ),
    ("postgresql", "CREATE INDEX page_terms_by_term ON page_terms USING gin (terms)"),
):
    event.listen(pages, "after_create", DDL(_statement).execute_if(dialect=_dialect))  # type: ignore[no-untyped-call]
