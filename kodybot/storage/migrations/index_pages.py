"""The indexed pages and their terms."""

from alembic.operations import Operations
from sqlalchemy import Column, Double, Integer, Text

from kodybot.storage.tables.base import Id, key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "pages",
        key("id", Id),
        *map(required, ("url", "site", "host", "title", "language")),
        Column("published_at", Text),
        *(required(name, Double) for name in ("dated_at", "changed_at", "fetched_at")),
        *(required(name, Double) for name in ("verified_at", "checked_at")),
        Column("expires_at", Double),
        Column("max_snippet", Integer),
        required("text"),
    )
    op.create_index("pages_by_url", "pages", ["url"], unique=True)
    op.create_index("pages_by_site", "pages", ["site", "host", "language", "dated_at"])
    op.create_index("pages_by_language", "pages", ["language"])
    op.create_index("pages_by_check", "pages", ["checked_at"])
    op.create_index("pages_by_expiry", "pages", ["expires_at"])
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE page_terms USING fts5(title, body, tokenize = 'ascii')")
        op.execute("INSERT INTO page_terms (page_terms, rank) VALUES ('automerge', 8)")
    else:
        op.execute(
            "CREATE TABLE page_terms "
            "(id bigint PRIMARY KEY, length int NOT NULL, terms jsonb NOT NULL, "
            'sequence text COLLATE "C" NOT NULL) WITH (toast_tuple_target = 128)'
        )
        op.execute(
            "CREATE INDEX page_terms_by_term ON page_terms "
            "USING gin (string_to_array(sequence, ' '))"
        )
