"""The indexed pages and their terms."""

from alembic.operations import Operations
from sqlalchemy import Column, Double, Text

from kodybot.storage.tables.base import Id, key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "pages",
        key("id", Id),
        *map(required, ("url", "site", "title", "language")),
        Column("published_at", Text),
        *(required(name, Double) for name in ("changed_at", "fetched_at")),
        required("text"),
    )
    op.create_index("pages_by_url", "pages", ["url"], unique=True)
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE page_terms USING fts5(title, body, tokenize = 'ascii')")
    else:
        op.execute(
            "CREATE TABLE page_terms "
            "(id bigint PRIMARY KEY, length int NOT NULL, terms jsonb NOT NULL)"
        )
        op.execute("CREATE INDEX page_terms_by_term ON page_terms USING gin (terms)")
