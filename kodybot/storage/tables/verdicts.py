"""What is known of the clients: findings, the mutes on them, and how far each visit got."""

from sqlalchemy import JSON, Column, Double, Index, Integer, Table, Text

from kodybot.storage.tables.base import IN_EACH_ROW, STATE, Id, key, required

# A registered address names its client in its details.
clients = Table(
    "clients",
    STATE,
    key("folded"),
    required("name"),
    required("language"),
    required("alerts_to", JSON),
    required("min_severity"),
)

# One row for each page and each period that a problem lasts there, whichever task sees it.
findings = Table(
    "findings",
    STATE,
    key("id", Id),
    *map(required, ("site", "subject", "task", "check", "url", "about")),
    *map(required, ("severity", "message", "evidence", "fix")),
    required("first_seen", Double),
    required("last_seen", Double),
    Column("resolved_at", Double),
    Column("bot", Text, nullable=False, server_default="todas"),
    Column("cause", Text, nullable=False, server_default=""),
    Column("status", Integer),
    # Empty once it is resolved. It keeps two runs from opening the same finding.
    Column("while_open", Text),
    Column("acknowledged_at", Double),
    Column("note", Text),
    Index("findings_by_subject", "subject", "resolved_at"),
    Index("findings_by_site", "site"),
    Index("findings_by_url", "url"),
    Index("findings_open", "while_open", unique=True),
    # A dead link's address is on another site than its subject.
    info={"bot": IN_EACH_ROW, "on_any_site": True},
)

mutes = Table(
    "mutes",
    STATE,
    *map(key, ("subject", "check", "url")),
    required("site"),
    Column("until", Double),
    info={"bot": "todas"},
)

visits = Table(
    "visits",
    STATE,
    *map(key, ("subject", "task", "url")),
    *map(required, ("site", "bot", "run", "state", "reason", "failure")),
    required("at", Double),
    Column("read_at", Double),
    Index("visits_by_site", "site"),
    info={"bot": IN_EACH_ROW},
)
