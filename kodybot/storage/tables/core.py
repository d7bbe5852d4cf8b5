"""The tables that every bot uses."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text, text

from kodybot.storage.tables.base import STATE, Id, key, required

_MOVED = text("final_site IS NOT NULL")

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
    # By how much the clock had been set since the lane's last request, if it had.
    Column("clock_step", Double),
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
    Column("boot", Text),
    Column("uptime", Double),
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
    # The order in which they began, whatever the clock said.
    key("id", Id),
    required("run"),
    Column("job", Text),
    required("task"),
    required("machine"),
    required("scheduled", Boolean),
    required("started_at", Double),
    Column("ended_at", Double),
    required("counts", JSON),
    Column("error", Text),
    required("state"),
    Index("runs_by_name", "run", unique=True),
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

# Every item that was kept. `run` is empty for those from before runs had ids.
results = Table(
    "results",
    STATE,
    key("id", Id),
    *map(required, ("run", "task", "kind", "site", "url")),
    # Where a redirect led, so that a block on either address finds the row.
    Column("final_site", Text),
    Column("final_url", Text),
    required("stored_at", Double),
    required("item", JSON),
    *(Index(f"results_by_{name}", name, "id") for name in ("run", "task", "site", "url")),
    Index("results_by_final_site", "final_site", sqlite_where=_MOVED, postgresql_where=_MOVED),
    # Ids are handed out as cursors, so none is used twice.
    sqlite_autoincrement=True,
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
