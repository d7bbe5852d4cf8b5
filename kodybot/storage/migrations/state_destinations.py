"""A queue for each destination. What was queued is for the one webhook that there was."""

from alembic.operations import Operations
from sqlalchemy import Column, Double

from kodybot.storage.tables.base import key


def upgrade(op: Operations) -> None:
    op.execute("CREATE TABLE earlier_alerts AS SELECT * FROM alerts")
    op.drop_table("alerts")
    op.create_table(
        "alerts",
        *map(key, ("destination", "event", "ref")),
        key("at", Double),
        Column("sent_at", Double),
    )
    op.execute(
        "INSERT INTO alerts SELECT 'KODYBOT_WEBHOOK_URL', event, ref, at, sent_at"
        " FROM earlier_alerts"
    )
    op.drop_table("earlier_alerts")
    op.execute("UPDATE alerting SET channel = 'KODYBOT_WEBHOOK_URL'")
