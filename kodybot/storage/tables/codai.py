"""codai's frontier and index."""

from sqlalchemy import (
    DDL,
    Column,
    Double,
    Index,
    Integer,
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
    required("host"),
    required("title"),
    required("language"),
    Column("published_at", Text),
    # When it was published, else changed: what a search by date goes by.
    required("dated_at", Double),
    required("changed_at", Double),
    required("fetched_at", Double),
    # The last download or 304, and the last attempt at one.
    required("verified_at", Double),
    required("checked_at", Double),
    Column("expires_at", Double),
    Column("max_snippet", Integer),
    required("text"),
    Index("pages_by_url", "url", unique=True),
    Index("pages_by_site", "site", "host", "language", "dated_at"),
    Index("pages_by_check", "checked_at"),
    Index("pages_by_expiry", "expires_at"),
    info={"bot": "codai"},
)

for _dialect, _statement in (
    ("sqlite", "CREATE VIRTUAL TABLE page_terms USING fts5(title, body, tokenize = 'ascii')"),
    (
        "postgresql",
        "CREATE TABLE page_terms "
        "(id bigint PRIMARY KEY, length int NOT NULL, terms jsonb NOT NULL, "
        "sequence text NOT NULL)",
    ),
    ("postgresql", "CREATE INDEX page_terms_by_term ON page_terms USING gin (terms)"),
):
    event.listen(pages, "after_create", DDL(_statement).execute_if(dialect=_dialect))  # type: ignore[no-untyped-call]
