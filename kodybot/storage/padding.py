"""Makes deleting a row enough to take its last columns out of SQLite's file.

`secure_delete` zeroes a row where it stands, but SQLite moves rows between the pages of a table
and leaves copies behind, which it takes reading every page to remove. The end of a long row lives
in overflow pages, which never move and are zeroed with the row. So the columns that must not linger
stand last, after padding that pushes all of them there. See "B-tree Pages" in SQLite's file format.
"""

from collections.abc import Callable

from sqlalchemy import Connection


def padder(connection: Connection) -> Callable[..., bytes | None]:
    """A function from the values of the last columns to the padding that goes before them."""
    if connection.dialect.name != "sqlite":
        return lambda *values: None
    page = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
    stays_in_the_page, overflow_page = (page - 12) * 32 // 255 - 23, page - 4

    def pad(*values: str | bytes) -> bytes:
        size = sum(len(each.encode() if isinstance(each, str) else each) for each in values)
        return bytes(stays_in_the_page + -size % overflow_page)

    return pad
