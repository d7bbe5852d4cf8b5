"""What tells apart the articles that one feed lists on one page."""

from alembic.operations import Operations
from sqlalchemy import Column, Text


def upgrade(op: Operations) -> None:
    op.add_column("articles_seen", Column("story", Text))
    op.add_column("articles_seen", Column("feed", Text))
