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
    LargeBinary,
    Table,
    Text,
    event,
    text,
)

from kodybot.storage.tables.base import INDEX, STATE, Id, key, required

_CODAI = {"bot": "codai"}
_NO_TERMS = text("terms IS NULL")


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
    # Here and in `origins`: see `kodybot.codai.failures.Streak`.
    Column("failed_at", Double),
    Column("failing_for", Double),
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
    Column("failed_at", Double),
    Column("failing_for", Double),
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
    # Of one version of the page's text. It is never given twice.
    key("id", Id),
    required("url"),
    required("site"),
    required("host"),
    required("language"),
    Column("published_at", Text),
    # What a search by date goes by: when it was published, on its own clock, else changed.
    required("dated_at", Double),
    required("changed_at", Double),
    required("fetched_at", Double),
    # The last download or 304, and the last attempt at one.
    required("verified_at", Double),
    required("checked_at", Double),
    Column("expires_at", Double),
    Column("max_snippet", Integer),
    # For the columns after it: see `kodybot.storage.padding`.
    Column("padding", LargeBinary),
    # Null until a page from an earlier release has been analysed.
    Column("blocks", LargeBinary),
    Column("terms", LargeBinary),
    required("title"),
    required("text"),
    Index("pages_by_url", "url", unique=True),
    Index("pages_by_site", "site", "host", "language", "dated_at"),
    Index("pages_by_language", "language"),
    Index("pages_by_date", "dated_at"),
    Index("pages_by_check", "checked_at"),
    Index("pages_by_expiry", "expires_at"),
    Index("pages_to_analyse", "id", sqlite_where=_NO_TERMS, postgresql_where=_NO_TERMS),
    info=_CODAI,
    sqlite_autoincrement=True,
)

# The inverted index: see `kodybot.codai.segments`.
segments = Table(
    "segments",
    INDEX,
    key("id", Id),
    required("size", Integer),
    required("pages", LargeBinary),
    required("terms", LargeBinary),
    required("starts", LargeBinary),
    sqlite_autoincrement=True,
)

postings = Table("postings", INDEX, key("chunk", Id), required("data", LargeBinary))

# One row holds those of all a page's passages. It is deleted with the page.
vectors = Table(
    "vectors",
    INDEX,
    key("id", Id),
    required("page", BigInteger),
    required("model"),
    Column("padding", LargeBinary),
    required("bits", LargeBinary),
    required("data", LargeBinary),
    Index("vectors_by_page", "page", unique=True),
    sqlite_autoincrement=True,
)


def _uncompressed(table: Table, storage: str, *columns: str) -> None:
    """PostgreSQL would spend more time on compressing these than on all else, for little gain."""
    changes = ", ".join(f"ALTER {name} SET STORAGE {storage}" for name in columns)
    statement = DDL(f"ALTER TABLE {table.name} {changes}")  # type: ignore[no-untyped-call]
    event.listen(table, "after_create", statement.execute_if(dialect="postgresql"))


_uncompressed(pages, "EXTERNAL", "blocks", "terms")
_uncompressed(segments, "EXTERNAL", "pages", "terms", "starts")
_uncompressed(postings, "PLAIN", "data")
_uncompressed(vectors, "EXTERNAL", "bits", "data")
