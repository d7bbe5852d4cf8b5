"""How a write transaction talks to PostgreSQL: seldom, and in whole messages.

Writes wait in a script, and travel with the next statement whose answer is needed, or with the
commit. A script is one message, so the server is never left in the middle of one by a process that
freezes. It would be in the driver's pipeline, and no timeout of the server's applies there.
"""

import re
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Insert, event, text

# Without these, a server that vanishes from the network is waited for until TCP gives up.
OPTIONS = dict(
    connect_timeout=10, keepalives_idle=5, keepalives_interval=2, tcp_user_timeout=15_000
)
COLLISIONS = ("40P01", "53200")
"""A deadlock, and a full table of locks."""

# Seconds. A transaction that only writes must not seem frozen.
_LONGEST_HELD = 1
_PARAMETER = re.compile(r"%\(([^)]+)\)s")
_INSERT = re.compile(r"(INSERT INTO [^%]+ VALUES )(\((?:(?! ON ).)*\))( ON [^%]*|)").fullmatch
_SETTINGS = text(
    "SELECT set_config('idle_in_transaction_session_timeout', :silence, true), "
    "set_config('tcp_user_timeout', :silence, true), "
    "set_config('plan_cache_mode', 'force_generic_plan', true)"
)
# Every writer shares this one. Only a migration takes it alone.
_JOIN = text("SELECT pg_advisory_xact_lock_shared(hashtext(:database))")
_EXCLUDE = text("SELECT pg_advisory_xact_lock(hashtext(:database))")
_NAMES = "unnest(CAST(:names AS text[])) AS name"
_LOCK = text(f"SELECT count(pg_advisory_xact_lock(hashtextextended(name, 0))) FROM {_NAMES}")
# The clock is read last, so that it is later than all that was written under these locks.
_START = (
    "SELECT CAST(extract(epoch FROM clock_timestamp()) AS float8), taken, is_new FROM ("
    f"SELECT ARRAY(SELECT name FROM {_NAMES} "
    "WHERE NOT pg_try_advisory_xact_lock(hashtextextended(name, 0))) AS taken, "
    "{is_new} AS is_new OFFSET 0) AS locked"
)
_BEGIN = text(_START.format(is_new="true"))
# A connection may drop between a commit and its answer. The row then tells that it was done.
_BEGIN_ONCE = text(
    "WITH marked AS (INSERT INTO locks (name, holder, until) "
    "VALUES (:writer, :work, extract(epoch FROM now())) "
    "ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, until = excluded.until "
    "WHERE locks.holder <> excluded.holder RETURNING until) "
    + _START.format(is_new="EXISTS (SELECT FROM marked)")
)
_NEW_IDS = text(
    "SELECT nextval(pg_get_serial_sequence(:table, 'id')) FROM generate_series(1, :count)"
)
_WRITERS = text(
    "SELECT virtualtransaction FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ShareLock' "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) "
    "AND objid = CAST(hashtext(:database) AS oid)"
)


class Script:
    """What one transaction has yet to send."""

    def __init__(self, connection: Connection, database: str, silence: int, alone: bool) -> None:
        """The server ends the transaction if it hears nothing for `silence` seconds."""
        from psycopg import adapt, pq

        self._connection = connection.execution_options(script=self)
        driver: Any = connection.connection.driver_connection
        self._encoding: str = driver.info.encoding
        self._literal = adapt.Transformer(driver).as_literal
        self._waiting = ["BEGIN"] * (driver.info.transaction_status == pq.TransactionStatus.IDLE)
        self.defers, self.due = False, time.monotonic() + _LONGEST_HELD
        self.defer(_SETTINGS, [{"silence": f"{silence}s"}])
        self.defer(_EXCLUDE if alone else _JOIN, [{"database": f"kodybot.{database}"}])

    def lock(self, names: Collection[str]) -> None:
        self.defer(_LOCK, [{"names": sorted(names)}])

    def start(
        self, names: Collection[str], writer: str, work: str | None
    ) -> tuple[float, list[str], bool]:
        """The time, which of the names others hold, and whether the work is still to be done."""
        values = {"names": list(names), "writer": writer, "work": work}
        now, taken, is_new = self._connection.execute(_BEGIN_ONCE if work else _BEGIN, values).one()
        return now, taken, is_new

    def new_ids(self, table: str, count: int) -> Sequence[int]:
        return self._connection.scalars(_NEW_IDS, {"table": table, "count": count}).all()

    def defer(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        self.defers = True
        try:
            self._connection.execute(_without_answer(statement), rows)
        finally:
            self.defers = False

    def add(self, sql: str, rows: Sequence[Any]) -> None:
        if len(rows) == 1:
            self._waiting.append(self._filled(sql, rows[0]))
        elif parts := _INSERT(sql):
            values = ",".join([self._filled(parts[2], row) for row in rows])
            self._waiting.append(parts[1] + values + parts[3])
        else:
            # Planned once for all the rows. The name outlives a rollback, so it is never reused.
            name, keys = f"plan_{secrets.token_hex(6)}", dict.fromkeys(_PARAMETER.findall(sql))
            numbers = {key: f"${number}" for number, key in enumerate(keys, 1)}
            call = f"EXECUTE {name}({','.join(f'%({key})s' for key in keys)})"
            self._waiting += (
                f"PREPARE {name} AS {sql % numbers}",
                *[self._filled(call, row) for row in rows],
                f"DEALLOCATE {name}",
            )

    def send(self, cursor: Any) -> None:
        """Leaves the cursor at the last statement's answer."""
        script, self._waiting = ";\n".join(self._waiting), []
        if script:
            cursor.execute(script, prepare=False).set_result(-1)
        self.due = time.monotonic() + _LONGEST_HELD

    def _filled(self, sql: str, row: Any) -> str:
        """The driver quotes each value."""
        literal, encoding = self._literal, self._encoding
        if isinstance(row, tuple):
            return sql % tuple(literal(value).decode(encoding) for value in row)
        return sql % {key: literal(value).decode(encoding) for key, value in row.items()}


def prepare(connection: Any, patience: float) -> None:
    """A script holds its values, so the server is asked to keep a failed one out of its log."""
    connection.autocommit = True
    connection.execute(
        f"SET lock_timeout = '{patience}s'; SET jit = off; "
        "SET default_transaction_isolation = 'read committed'; "
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'; "
        # The default, pglz, takes a sixth of the server's CPU time in a crawl.
        "SELECT set_config(name, 'lz4', false) FROM pg_settings "
        "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals); "
        "DO $$ BEGIN SET log_min_error_statement = panic; "
        "EXCEPTION WHEN insufficient_privilege THEN END $$"
    )


def wait_for_writers(connection: Connection, database: str) -> None:
    """It only watches, so it holds up none of them."""
    named = {"database": f"kodybot.{database}"}
    writers = set(connection.scalars(_WRITERS, named))
    while writers:
        time.sleep(0.02)
        writers &= set(connection.scalars(_WRITERS, named))


def use_scripts(engine: Engine) -> None:
    event.listen(engine, "do_execute", _execute_one)
    event.listen(engine, "do_executemany", _execute)


def _execute_one(cursor: Any, sql: str, row: Any, context: Any) -> bool:
    return _execute(cursor, sql, [row], context)


def _execute(cursor: Any, sql: str, rows: Sequence[Any], context: Any) -> bool:
    """Says whether the statement is taken care of."""
    script = context and context.execution_options.get("script")
    if not script:
        return False
    if context.execution_options.get("stream_results"):
        script.send(cursor.connection.cursor())
        return False
    script.add(sql, rows)
    if not script.defers or time.monotonic() > script.due:
        script.send(cursor)
    return True


@lru_cache(256)
def _without_answer(statement: Executable) -> Executable:
    """SQLAlchemy would ask for the id of a single new row."""
    return statement.inline() if isinstance(statement, Insert) else statement
