"""Where a known address redirects to, and pauses that last as long as their back-off."""

from alembic.operations import Operations
from sqlalchemy import Column, Text


def upgrade(op: Operations) -> None:
    op.add_column("frontier", Column("redirects_to", Text))
    op.execute(
        "UPDATE frontier SET redirects_to = "
        "replace(substr(reason, 17), ', which is crawled under that address', '') "
        "WHERE substr(reason, 1, 20) = 'it redirects to http'"
    )
    op.execute(
        "INSERT INTO pauses SELECT site, token, until, '', 0 FROM backoffs WHERE true "
        "ON CONFLICT (site, token) DO UPDATE SET until = excluded.until"
    )
