"""The ledger, paces, robots.txt answers, results and registered sites."""

from alembic.operations import Operations
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Text

from kodybot.storage.tables.base import Id, key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "ledger",
        key("id", Id),
        required("at", Double),
        *map(required, ("site", "token", "task", "user_agent", "role", "method", "url")),
        *map(required, ("bot", "run", "robots_rule")),
        Column("word", Text),
        required("signed", Boolean),
        required("gap", Double),
        Column("ended_at", Double),
        Column("status", Integer),
        Column("error", Text),
    )
    op.create_index("ledger_by_site", "ledger", ["site"])
    op.create_table(
        "paces",
        *map(key, ("site", "token", "lane")),
        Column("holder", BigInteger),
        Column("next_run", Text),
        *(required(name, Double) for name in ("ends_at", "gap", "gap_to_other_lane")),
    )
    op.create_table(
        "pauses",
        *map(key, ("site", "token")),
        required("until", Double),
        required("night"),
        required("waited", Double),
    )
    op.create_table("locks", key("name"), required("holder"), required("until", Double))
    op.create_table(
        "runs",
        key("run"),
        *map(required, ("task", "machine", "state")),
        required("scheduled", Boolean),
        required("started_at", Double),
        Column("ended_at", Double),
        required("counts", JSON),
        Column("error", Text),
    )
    op.create_table("asked", key("request"), required("at", Double))
    op.create_table(
        "robots",
        *map(key, ("origin", "token")),
        required("fetched_at", Double),
        required("status", Integer),
        required("rules", JSON),
    )
    op.create_table(
        "results",
        *map(key, ("url", "kind", "task")),
        required("site"),
        required("stored_at", Double),
        required("item", JSON),
    )
    op.create_table(
        "registered",
        *map(key, ("role", "url")),
        required("site"),
        required("added_at", Double),
        required("details", JSON),
    )
