"""The frontier, each site's share of it, tdmrep.json and the rests of busy sites."""

from alembic.operations import Operations
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Text

from kodybot.storage.tables.base import Id, key, required
from kodybot.storage.tables.codai import where_set


def upgrade(op: Operations) -> None:
    op.create_table(
        "frontier",
        key("id", Id),
        *map(required, ("url", "site")),
        required("is_sitemap", Boolean),
        required("depth", Integer),
        required("due_at", Double),
        *(Column(name, Double) for name in ("held_until", "visited_at", "revisit_in")),
        required("failures", Integer),
        *(Column(name, Text) for name in ("etag", "last_modified")),
        Column("digest", BigInteger),
        *(Column(name, Text) for name in ("copy_of", "reason")),
    )
    op.create_index("frontier_by_url", "frontier", ["url"], unique=True)
    op.create_index("frontier_by_due", "frontier", ["site", "due_at", "id"])
    op.create_index("frontier_by_digest", "frontier", ["digest"], **where_set("digest"))
    op.create_index("frontier_by_original", "frontier", ["copy_of"], **where_set("copy_of"))
    op.create_table(
        "frontier_sizes",
        key("site"),
        *(required(name, Integer) for name in ("addresses", "with_query")),
    )
    op.create_table(
        "origins",
        key("origin"),
        required("site"),
        Column("reservations", JSON),
        Column("read_at", Double),
        Column("applied", Text),
    )
    op.create_table(
        "backoffs",
        *map(key, ("site", "token")),
        *(required(name, Double) for name in ("step", "until")),
    )
