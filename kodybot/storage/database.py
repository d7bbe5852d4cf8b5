"""One database, SQLite or PostgreSQL, behind one kind of transaction."""

import json
import logging
import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, Table, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError

from kodybot.errors import StorageError, WrongCall
from kodybot.storage.clock import Clock, uptime

logger = logging.getLogger(__name__)
# It warns of each dropped connection, which is dealt with here.
logging.getLogger("psycopg").setLevel(logging.ERROR)

T = TypeVar("T")

PATIENCE = 30
"""Seconds that a database is waited for, be it locked or restarting."""

# An item goes in as it is, with the dataclasses in it.
_AS_JSON = json.JSONEncoder(default=vars).encode
_RETRY_EVERY, _WARN_AFTER = 0.2, 10
# Without these, a server that vanishes from the network is waited for until TCP gives up.
_POSTGRESQL = dict(
    connect_timeout=10, keepalives_idle=5, keepalives_interval=2, tcp_user_timeout=15_000
)
_LOCKED = "WITH locked AS (SELECT pg_advisory_xact_lock(hashtext(:name)))"
_NOW = "CAST(extract(epoch FROM clock_timestamp()) AS float8)"
_BEGIN = text(f"{_LOCKED} SELECT {_NOW}, true FROM locked")
# A connection may drop between a commit and its answer. The row then tells that it was done.
_BEGIN_ONCE = text(
    f"{_LOCKED}, marked AS ("
    f"INSERT INTO locks (name, holder, until) SELECT :writer, :work, {_NOW} FROM locked "
    "ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, until = excluded.until "
    "WHERE locks.holder <> excluded.holder RETURNING until"
    f") SELECT {_NOW}, EXISTS (SELECT FROM marked) FROM locked"
)


class DatabaseGone(StorageError):
    """The server does not answer, or has dropped the connection."""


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
    uptime: float
    """At `local_now`."""
    clock: Clock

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
        options = {"timeout": PATIENCE} if self.is_sqlite else _POSTGRESQL | url.query
        self._engine = create_engine(
            url, connect_args=options, hide_parameters=True, json_serializer=_AS_JSON
        )
        event.listen(self._engine, "connect", self._prepare)
        self._clock = Clock()
        self._writer = f"writer {secrets.token_hex(8)}"
        self._gone_since: float | None = None
        self._has_answered = self._has_warned = False

    def now(self) -> float:
        """The database's clock, as last seen."""
        return self._clock.now()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self._patiently(self._connect_and_try) as connection:
            yield connection

    @contextmanager
    def reading_at_once(self) -> Iterator[Connection]:
        """For the event loop, which cannot wait for a restart."""
        if time.monotonic() < (self._gone_since or -PATIENCE) + PATIENCE:
            raise DatabaseGone(self._problem("it does not answer"))
        with self._explained(), self._connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """What it commits survives a power cut."""
        with self.reading() as connection:
            yield self._begin(connection, durable=True)[0]
            connection.commit()

    def transact(self, work: Callable[[Transaction], T], durable: bool = True) -> T:
        """Commits `work` exactly once. If the server restarts meanwhile, it is called again.

        One thread at a time may call this.
        """
        name = secrets.token_hex(8)
        results: list[T] = []

        def attempt() -> T:
            with self._connect() as connection:
                transaction, is_new = self._begin(connection, durable, name)
                if is_new:
                    results.append(work(transaction))
                    connection.commit()
            return results[-1]

        return self._patiently(attempt)

    def close(self) -> None:
        self._engine.dispose()

    def _begin(
        self, connection: Connection, durable: bool, work: str | None = None
    ) -> tuple[Transaction, bool]:
        """Also says whether the named work is still to be done."""
        if self.is_sqlite:
            if connection.info.get("durable") is not durable:
                connection.exec_driver_sql(
                    f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
                )
                connection.info["durable"] = durable
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            local_now, now, is_new = time.monotonic(), time.time(), True
        else:
            names = {"name": f"kodybot.{self.name}", "writer": self._writer, "work": work}
            local_now = time.monotonic()
            now, is_new = connection.execute(_BEGIN_ONCE if work else _BEGIN, names).one()
        self._clock.observe(now, local_now)
        then = uptime() - (time.monotonic() - local_now)
        return Transaction(connection, now, local_now, then, self._clock), is_new

    def _patiently(self, attempt: Callable[[], T]) -> T:
        """One outage is waited for once, however many callers meet it."""
        while True:
            try:
                with self._explained():
                    result = attempt()
            except DatabaseGone as gone:
                self._gone_since = self._gone_since or time.monotonic()
                if (waited := time.monotonic() - self._gone_since) > PATIENCE:
                    raise
                # A run rides out a restart in silence. A person with a wrong address should know.
                if waited > _WARN_AFTER and not (self._has_answered or self._has_warned):
                    logger.warning("%s. Waiting %d s for it.", gone, PATIENCE)
                    self._has_warned = True
                time.sleep(_RETRY_EVERY)
            else:
                self._gone_since, self._has_answered = None, True
                return result

    def _connect(self) -> Connection:
        try:
            return self._engine.connect()
        except DBAPIError as error:
            if not self.is_sqlite and not self._accepts_connections():
                raise DatabaseGone(self._problem(error.orig)) from None
        # The server is up. Either it has only just come up, or the login or the name is wrong.
        return self._engine.connect()

    def _connect_and_try(self) -> Connection:
        connection = self._connect()
        if not self.is_sqlite:
            # One from the pool may be from before a restart.
            connection.exec_driver_sql("SELECT 1")
        return connection

    def _accepts_connections(self) -> bool:
        from psycopg import conninfo, pq

        _, parameters = self._engine.dialect.create_connect_args(self.url)
        names = parameters.keys() & {"host", "hostaddr", "port", "service"}
        where = {name: parameters[name] for name in names}
        answer = pq.PGconn.ping(conninfo.make_conninfo(connect_timeout=2, **where).encode())
        return answer not in (pq.Ping.REJECT, pq.Ping.NO_RESPONSE)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            # The database works, and one value is wrong. Its message may quote the value.
            raise ValueError(type(error.orig).__name__) from None
        except DBAPIError as error:
            kind = DatabaseGone if error.connection_invalidated else StorageError
            raise kind(self._problem(error.orig)) from None

    def _problem(self, cause: object) -> str:
        where = self.url.set(query={}).render_as_string(hide_password=True)
        # Lines after the first may quote the row.
        return f"Cannot use the database {where}: {cause}".partition("\n")[0]

    def _prepare(self, connection: Any, _: object) -> None:
        if self.is_sqlite:
            connection.isolation_level = None
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA fullfsync = ON")
        else:
            connection.execute(
                f"SET lock_timeout = '{PATIENCE}s'; "
                "SELECT set_config('synchronous_commit', 'on', false) "
                "WHERE current_setting('synchronous_commit') = 'off'"
            )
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
