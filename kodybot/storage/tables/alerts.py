"""The alerts that are waiting or were sent lately. They point to findings and runs, and hold
nothing from a site, so what a block removes is never sent."""

from sqlalchemy import Column, Double, Table

from kodybot.storage.tables.base import STATE, key, required

alerts = Table(
    "alerts",
    STATE,
    # An e-mail address, or the name of the variable that holds a webhook's.
    *map(key, ("destination", "event", "ref")),
    # Part of the key because SQLite gives the id of a deleted finding to the next one.
    key("at", Double),
    Column("sent_at", Double),
)

# What happened before `since` is history to the channel: a destination's alerts, or its digest.
alerting = Table("alerting", STATE, key("channel"), required("since", Double))
