"""One inverted index for both databases, and vectors. The next search analyses the pages."""

from alembic.operations import Operations
from sqlalchemy import BigInteger, Column, Double, Integer, LargeBinary, Text, text

from kodybot.storage.padding import padder
from kodybot.storage.tables.base import Id, key, required

_TIMES = ("dated_at", "changed_at", "fetched_at", "verified_at", "checked_at")
_KEPT = f"id, url, site, host, language, published_at, {', '.join(_TIMES)}, expires_at, max_snippet"
_UNCOMPRESSED = {"pages": "blocks terms", "segments": "pages terms starts", "vectors": "bits data"}


def upgrade(op: Operations) -> None:
    op.drop_table("page_terms")
    op.create_table(
        "segments",
        key("id", Id),
        required("size", Integer),
        *(required(name, LargeBinary) for name in ("pages", "terms", "starts")),
        sqlite_autoincrement=True,
    )
    op.create_table("postings", key("chunk", Id), required("data", LargeBinary))
    op.create_table(
        "vectors",
        key("id", Id),
        required("page", BigInteger),
        required("model"),
        Column("padding", LargeBinary),
        *(required(name, LargeBinary) for name in ("bits", "data")),
        sqlite_autoincrement=True,
    )
    op.create_index("vectors_by_page", "vectors", ["page"], unique=True)
    added = [Column(name, LargeBinary) for name in ("padding", "blocks", "terms")]
    if op.get_bind().dialect.name == "sqlite":
        _rebuild(op, added)
        stated = "strftime('%s', substr(published_at, 1, 19))"
    else:
        for column in added:
            op.add_column("pages", column)
        for table, names in _UNCOMPRESSED.items():
            for name in names.split():
                op.execute(f"ALTER TABLE {table} ALTER {name} SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE postings ALTER data SET STORAGE PLAIN")
        op.execute("SELECT setval(pg_get_serial_sequence('pages', 'id'), max(id)) FROM pages")
        stated = "extract(epoch FROM CAST(substr(published_at, 1, 19) AS timestamp))"
    op.execute(f"UPDATE pages SET dated_at = {stated} WHERE substr(published_at, 20) <> '+00:00'")
    op.create_index("pages_by_date", "pages", ["dated_at"])
    no_terms = text("terms IS NULL")
    op.create_index(
        "pages_to_analyse", "pages", ["id"], sqlite_where=no_terms, postgresql_where=no_terms
    )


def _rebuild(op: Operations, added: list[Column[bytes]]) -> None:
    """SQLite adds a column only at the end. Dropping the old table zeroes its stray copies too."""
    op.rename_table("pages", "old_pages")
    op.create_table(
        "pages",
        key("id", Id),
        *map(required, ("url", "site", "host", "language")),
        Column("published_at", Text),
        *(required(name, Double) for name in _TIMES),
        Column("expires_at", Double),
        Column("max_snippet", Integer),
        *added,
        *map(required, ("title", "text")),
        sqlite_autoincrement=True,
    )
    connection = op.get_bind()
    connection.connection.create_function("pad", 2, padder(connection))
    op.execute(
        f"INSERT INTO pages ({_KEPT}, padding, title, text) "
        f"SELECT {_KEPT}, pad(title, text), title, text FROM old_pages"
    )
    op.drop_table("old_pages")
    op.create_index("pages_by_url", "pages", ["url"], unique=True)
    op.create_index("pages_by_site", "pages", ["site", "host", "language", "dated_at"])
    op.create_index("pages_by_language", "pages", ["language"])
    op.create_index("pages_by_check", "pages", ["checked_at"])
    op.create_index("pages_by_expiry", "pages", ["expires_at"])
