"""Requests get receipts, and their numbers are never given again."""

import re

from alembic.operations import Operations
from sqlalchemy import Column, Text, text


def upgrade(op: Operations) -> None:
    connection = op.get_bind()
    is_sqlite = connection.dialect.name == "sqlite"
    with op.batch_alter_table(
        "notices",
        recreate="always" if is_sqlite else "auto",
        table_kwargs={"sqlite_autoincrement": True},
    ) as table:
        table.add_column(Column("receipt", Text))
    op.create_index("notices_by_receipt", "notices", ["receipt"], unique=True)
    if is_sqlite:
        # A request that has been pruned lives on in the note of its block.
        notes = connection.scalars(text("SELECT note FROM blocks"))
        named = [
            int(found[1]) for note in notes if (found := re.fullmatch(r"request (\d{1,8})", note))
        ]
        last = max([*named, *connection.scalars(text("SELECT id FROM notices"))], default=0)
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'notices'")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('notices', {last})")
