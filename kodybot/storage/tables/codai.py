"""codai's frontier, what it knows of each site, and its index."""

from typing import Any

from sqlalchemy import (
    DDL,
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    event,
    text,
)

from kodybot.storage.tables.base import INDEX, STATE, Id, key, required

_CODAI = {"bot": "codai"}


def where_set(name: str) -> dict[str, Any]:
    """Leaves the many rows without a value out of an index."""
    return dict.fromkeys(("sqlite_where", "postgresql_where"), text(f"{name} IS NOT NULL"))


frontier = Table(
    "frontier",
    STATE,
    key("id", Id),
    required("url"),
    # A sitemap belongs to the site that named it, wherever it is kept.
    required("site"),
    required("is_sitemap", Boolean),
    # Links since the last page with real text; for a sitemap, the indexes above it.
    required("depth", Integer),
    required("due_at", Double),
    Column("held_until", Double),
    Column("visited_at", Double),
    Column("revisit_in", Double),
    required("failures", Integer),
    Column("etag", Text),
    Column("last_modified", Text),
    # Of the title and text, as long as the page is in the index.
    Column("digest", BigInteger),
    # The address that is indexed in its place.
    Column("copy_of", Text),
    # Why it is not in the index.
    Column("reason", Text),
    Column("redirects_to", Text),
    Index("frontier_by_url", "url", unique=True),
    Index("frontier_by_due", "site", "due_at", "id"),
    Index("frontier_by_digest", "digest", **where_set("digest")),
    Index("frontier_by_original", "copy_of", **where_set("copy_of")),
    info=_CODAI,
)

frontier_sizes = Table(
    "frontier_sizes",
    STATE,
    key("site"),
    required("addresses", Integer),
    required("with_query", Integer),
    info=_CODAI,
)

origins = Table(
    "origins",
    STATE,
    key("origin"),
    required("site"),
    # What tdmrep.json said, and when.
    Column("reservations", JSON),
    Column("read_at", Double),
    # A fingerprint of the rules that the indexed pages were last held against.
    Column("applied", Text),
    info=_CODAI,
)

# Like the paces, these keep a promise to the site, so a block does not delete them.
backoffs = Table(
    "backoffs",
    STATE,
    key("site"),
    key("token"),
    required("step", Double),
    required("until", Double),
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
    Index("pages_by_language", "language"),
    Index("pages_by_check", "checked_at"),
    Index("pages_by_expiry", "expires_at"),
    info=_CODAI,
)

for _dialect, _statement in (
    ("sqlite", "CREATE VIRTUAL TABLE page_terms USING fts5(title, body, tokenize = 'ascii')"),
    # Merging eight segments at a time, not four, rewrites each term fewer times.
    ("sqlite", "INSERT INTO page_terms (page_terms, rank) VALUES ('automerge', 8)"),
    # With the long columns kept apart, counting a term's pages reads only a small table.
    (
        "postgresql",
        "CREATE TABLE page_terms "
        "(id bigint PRIMARY KEY, length int NOT NULL, terms jsonb NOT NULL, "
        'sequence text COLLATE "C" NOT NULL) WITH (toast_tuple_target = 128)',
    ),
    (
        "postgresql",
        "CREATE INDEX page_terms_by_term ON page_terms USING gin (string_to_array(sequence, ' '))",
    ),
):
    event.listen(pages, "after_create", DDL(_statement).execute_if(dialect=_dialect))  # type: ignore[no-untyped-call]
