"""Reads for a search, which needs one state of the database and megabytes within milliseconds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Column, Connection
from sqlalchemy.exc import DBAPIError

from kodybot.storage.database import Database


@contextmanager
def snapshot(database: Database) -> Iterator[Connection]:
    """A connection that does not see what others commit meanwhile."""
    with database.reading() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield connection


def by_keys(
    connection: Connection, columns: Sequence[Column[Any]], keys: Sequence[int]
) -> list[Any]:
    """The rows whose first column is one of the keys, as tuples and in no order.

    It goes to the driver, since SQLAlchemy has PostgreSQL spell every byte in hexadecimal.
    """
    if not keys:
        return []
    names, listed = ", ".join(column.name for column in columns), ",".join(map("{:d}".format, keys))
    query = f"SELECT {names} FROM {columns[0].table.name} WHERE {columns[0].name}"
    dbapi, cursor = connection.dialect.loaded_dbapi, connection.connection.cursor()
    try:
        if connection.dialect.name == "sqlite":
            cursor.execute(f"{query} IN (SELECT value FROM json_each(?))", [f"[{listed}]"])
        else:
            query += " = ANY(CAST(%s AS bigint[]))"
            cursor.execute(query, [f"{{{listed}}}"], binary=True)  # type: ignore[call-arg]
        return list(cursor.fetchall())
    except dbapi.Error as error:
        raise DBAPIError(query, None, error) from None
