"""One database, SQLite or PostgreSQL, behind one kind of transaction.

On SQLite writers take turns. On PostgreSQL they run side by side, and one that reads, decides and
writes first locks the name of what that is about, such as one site's pace.
"""

import atexit
import json
import logging
import random
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakSet

from sqlalchemy import (
    URL,
    Connection,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError

from kodybot.errors import StorageError, WrongCall
from kodybot.storage import postgres
from kodybot.storage.clock import Clock, uptime
from kodybot.storage.transaction import Transaction

logger = logging.getLogger(__name__)
# It warns of each dropped connection, which is dealt with here.
logging.getLogger("psycopg").setLevel(logging.ERROR)

T = TypeVar("T")

PATIENCE = 30
"""Seconds that a database is waited for, be it locked or restarting."""

# An item goes in as it is, with the dataclasses in it.
_AS_JSON = json.JSONEncoder(default=vars).encode
_RETRY_EVERY, _WARN_AFTER, _MOST_COLLISIONS = 0.2, 10, 30
# Seconds of silence after which PostgreSQL takes a writer for frozen, and rolls its work back.
# What can be done again gets little, and twice as much with each try.
_SILENCE, _SILENCE_ONCE, _SILENCE_ALONE = 3, 20, 600
_OPENED: "WeakSet[Database]" = WeakSet()


class DatabaseGone(StorageError):
    """The server does not answer, or has dropped the connection."""


class _Collision(StorageError):
    """The server rolled the transaction back, so that others could go on."""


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


class Database:
    def __init__(self, url: URL, name: str) -> None:
        self.url = url
        self.name = name
        self.is_sqlite = url.drivername == "sqlite"
        options = {"timeout": PATIENCE} if self.is_sqlite else postgres.OPTIONS | url.query
        self._engine = create_engine(
            url, connect_args=options, hide_parameters=True, json_serializer=_AS_JSON
        )
        event.listen(self._engine, "connect", self._prepare)
        _OPENED.add(self)
        if not self.is_sqlite:
            postgres.use_scripts(self._engine)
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
    def writing(self, *about: str, alone: bool = False) -> Iterator[Transaction]:
        """It waits for the names, or if `alone` for all writers. A commit survives a power cut.

        Those that name nothing take turns with each other, which holds up no crawl. It is not tried
        again after a deadlock, so many rows that crawls also write go through `transact`.
        """
        about = about or (f"anything in {self.name}",)
        with self.reading() as connection:
            script = self._script(connection, _SILENCE_ALONE if alone else _SILENCE_ONCE, alone)
            if script:
                script.lock(about)
            transaction, _ = self._begin(connection, script, True, about)
            yield transaction
            transaction.commit()

    def transact(
        self, work: Callable[[Transaction], T], durable: bool = True, wanted: Collection[str] = ()
    ) -> T:
        """Commits `work` exactly once. After a deadlock or a restart, it is called again.

        Of the `wanted` names it holds those that are free, and does not wait for the others.
        """
        name, silence = secrets.token_hex(8), _SILENCE
        results: list[T] = []

        def attempt() -> T:
            nonlocal silence
            with self._connect() as connection:
                script = self._script(connection, silence, alone=False)
                silence = min(2 * silence, _SILENCE_ALONE)
                transaction, is_new = self._begin(connection, script, durable, wanted, name)
                if is_new:
                    results.append(work(transaction))
                    transaction.commit()
            return results[-1]

        return self._patiently(attempt)

    def wait_for_writers(self) -> None:
        """Returns when each transaction that is writing now has ended."""
        if self.is_sqlite:
            with self.writing():
                return
        with self.reading() as connection:
            postgres.wait_for_writers(connection, self.name)

    def close(self) -> None:
        self._engine.dispose()

    def _script(self, connection: Connection, silence: int, alone: bool) -> postgres.Script | None:
        return None if self.is_sqlite else postgres.Script(connection, self.name, silence, alone)

    def _begin(
        self,
        connection: Connection,
        script: postgres.Script | None,
        durable: bool,
        wanted: Collection[str],
        work: str | None = None,
    ) -> tuple[Transaction, bool]:
        """Also says whether the named work is still to be done."""
        held = set(wanted)
        if script:
            local_now, writer = time.monotonic(), f"{self._writer} {threading.get_ident()}"
            now, taken, is_new = script.start(wanted, writer, work)
            held.difference_update(taken)
        else:
            if connection.info.get("durable") is not durable:
                connection.exec_driver_sql(
                    f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
                )
                connection.info["durable"] = durable
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            local_now, now, is_new = time.monotonic(), time.time(), True
        self._clock.observe(now, local_now)
        then = uptime() - (time.monotonic() - local_now)
        return Transaction(connection, now, local_now, then, self._clock, script, held), is_new

    def _patiently(self, attempt: Callable[[], T]) -> T:
        """One outage is waited for once, however many callers meet it."""
        collisions = 0
        while True:
            try:
                with self._explained():
                    result = attempt()
            except _Collision:
                if (collisions := collisions + 1) > _MOST_COLLISIONS:
                    raise
                time.sleep(random.uniform(0, _RETRY_EVERY))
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
            # This also shows up one from the pool that is from before a restart.
            connection.exec_driver_sql("BEGIN")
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
            if getattr(error.orig, "sqlstate", None) in postgres.COLLISIONS:
                kind = _Collision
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
            postgres.prepare(connection, PATIENCE)


@atexit.register
def _close_all() -> None:
    """SQLite's last connection moves the log into the file as it closes."""
    for database in list(_OPENED):
        database.close()
