"""One database, SQLite or PostgreSQL, behind one kind of transaction."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from sqlalchemy import URL, Connection, Executable, Table, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from kodybot.errors import StorageError, WrongCall

LOCK_TIMEOUT = 30

_LOCK = text(
    "SELECT CAST(extract(epoch FROM clock_timestamp()) AS float8) "
    "FROM (SELECT pg_advisory_xact_lock(hashtext(:name))) AS locked"
)


def parse_url(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = URL.create("unknown")
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed.set(drivername="sqlite")
    raise WrongCall("KODYBOT_DATABASE_URL must be postgresql://USER@HOST/NAME or sqlite:///FILE.")


@dataclass(slots=True)
class Transaction:
    connection: Connection
    now: float
    """The database's clock, so that machines with different clocks agree."""
    local_now: float
    """`time.monotonic()` at that moment, or just before."""

    def execute(self, statement: Executable, parameters: Any = None) -> Any:
        return self.connection.execute(statement, parameters)

    def execute_many(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def upsert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Inserts rows, or overwrites the given columns of those with the same primary key."""
        if rows:
            self.execute(_upsert(self.connection.dialect.name, table, tuple(rows[0])), rows)

    def insert_new(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        self.execute_many(_upsert(self.connection.dialect.name, table, ()), rows)


class Database:
    """Writers take turns, so a transaction can read, decide and write with no race."""

    def __init__(self, url: URL, name: str) -> None:
        self.url = url
        self.name = name
        self.is_sqlite = url.drivername == "sqlite"
        options = {"timeout": LOCK_TIMEOUT} if self.is_sqlite else {"connect_timeout": 10}
        self._engine = create_engine(url, connect_args=options, hide_parameters=True)
        event.listen(self._engine, "connect", self._prepare)
        self._clock_offset = 0.0

    def now(self) -> float:
        """The database's clock, as last seen."""
        return time.time() + self._clock_offset

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # Lines after the first may quote the row.
            cause = str(error.orig).partition("\n")[0]
            where = self.url.set(query={}).render_as_string(hide_password=True)
            raise StorageError(f"Cannot use the database {where}: {cause}") from None

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self.reading() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                local_now, now = time.monotonic(), time.time()
            else:
                local_now = time.monotonic()
                now = connection.execute(_LOCK, {"name": f"kodybot.{self.name}"}).scalar_one()
                self._clock_offset = now - time.time()
            yield Transaction(connection, now, local_now)
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    def _prepare(self, connection: Any, _: object) -> None:
        if self.is_sqlite:
            connection.isolation_level = None
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
        else:
            connection.execute(f"SET lock_timeout = '{LOCK_TIMEOUT}s'")
            connection.commit()


@cache
def _upsert(dialect: str, table: Table, columns: tuple[str, ...]) -> Executable:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    changes = {name: insert.excluded[name] for name in columns if name not in table.primary_key.c}
    statement: Executable = (
        insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
        if changes
        else insert.on_conflict_do_nothing()
    )
    return statement
