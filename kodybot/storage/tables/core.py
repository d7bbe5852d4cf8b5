"""The tables that every bot uses."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

from kodybot.storage.tables.base import STATE, Id, key, required

ledger = Table(
    "ledger",
    STATE,
    key("id", Id),
    required("at", Double),
    required("site"),
    required("token"),
    required("bot"),
    Column("word", Text),
    required("run"),
    required("task"),
    required("user_agent"),
    required("signed", Boolean),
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

locks = Table("locks", STATE, key("name"), required("holder"), required("until", Double))

runs = Table(
    "runs",
    STATE,
    key("run"),
    required("task"),
    required("machine"),
    required("scheduled", Boolean),
    required("started_at", Double),
    Column("ended_at", Double),
    required("counts", JSON),
    Column("error", Text),
    required("state"),
)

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

registered = Table(
    "registered",
    STATE,
    key("role"),
    key("url"),
    required("site"),
    required("added_at", Double),
    required("details", JSON),
)
