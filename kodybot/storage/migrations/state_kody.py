"""KodyBot's source checks and news."""

from alembic.operations import Operations
from sqlalchemy import JSON, Boolean, Column, Double, Integer, Text

from kodybot.storage.tables.base import key, required


def upgrade(op: Operations) -> None:
    op.create_table("sources", key("site"), required("read_at", Double), Column("answer", JSON))
    op.create_table(
        "source_pages",
        key("url"),
        required("site"),
        required("place", Integer),
        required("title"),
        Column("quote", Text),
    )
    op.create_index("source_pages_by_site", "source_pages", ["site"])
    op.create_table("news_feeds", key("url"), *map(required, ("site", "etag", "last_modified")))
    op.create_table(
        "articles_seen",
        key("page"),
        *map(required, ("site", "url")),
        Column("entry", Text),
        required("tries", Integer),
        required("done", Boolean),
    )
    op.create_index("articles_by_entry", "articles_seen", ["entry"])
