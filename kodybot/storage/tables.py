"""Today's tables. Times are seconds since 1970 on the database's clock.

A change here needs a module in `kodybot.storage.migrations`; a test compares the two.
"""

from typing import Any

from sqlalchemy import (
    DDL,
    JSON,
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    event,
)

Id = BigInteger().with_variant(Integer, "sqlite")


def key(name: str, type_: Any = Text) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=name == "id")


def required(name: str, type_: Any = Text) -> Column[Any]:
    return Column(name, type_, nullable=False)


STATE = MetaData()

ledger = Table(
    "ledger",
    STATE,
    key("id", Id),
    required("at", Double),
    required("site"),
    required("token"),
    required("task"),
    required("user_agent"),
    required("role"),
    required("method"),
    required("url"),
    required("robots_rule"),
    required("gap", Double),
    Column("ended_at", Double),
    Column("status", Integer),
    Column("error", Text),
    Index("ledger_by_site", "site"),
)

paces = Table(
    "paces",
    STATE,
    key("site"),
    key("token"),
    key("lane"),
    Column("holder", BigInteger),
    Column("next_run", Text),
    required("ends_at", Double),
    required("gap", Double),
    required("gap_to_other_lane", Double),
)

pauses = Table(
    "pauses",
    STATE,
    key("site"),
    key("token"),
    required("until", Double),
    required("night"),
    required("waited", Double),
)

asked = Table("asked", STATE, key("request"), required("at", Double))

robots = Table(
    "robots",
    STATE,
    key("origin"),
    key("token"),
    required("fetched_at", Double),
    required("status", Integer),
    required("rules", JSON),
)

results = Table(
    "results",
    STATE,
    key("url"),
    key("kind"),
    key("task"),
    required("site"),
    required("stored_at", Double),
    required("item", JSON),
)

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

# On SQLite the index is a file of its own, so that its long writes never delay a lease.
INDEX = MetaData()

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
