"""The frontier."""

from alembic.operations import Operations
from sqlalchemy import Column, Double, Text

from kodybot.storage.tables.base import Id, key, required


def upgrade(op: Operations) -> None:
    op.create_table(
        "frontier",
        key("id", Id),
        *map(required, ("url", "site")),
        required("due_at", Double),
        *(Column(name, Double) for name in ("held_until", "visited_at")),
        *(Column(name, Text) for name in ("etag", "last_modified", "reason")),
    )
    op.create_index("frontier_by_url", "frontier", ["url"], unique=True)
    op.create_index("frontier_by_due", "frontier", ["site", "due_at", "id"])
