"""What a writer can do, in the same way on SQLite and on PostgreSQL."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from sqlalchemy import (
    Connection,
    Dialect,
    Executable,
    Table,
    func,
    select,
)

from kodybot.storage import postgres
from kodybot.storage.clock import Clock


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
    script: postgres.Script | None = None
    held: set[str] = field(default_factory=set)
    """The names that it has locked. On SQLite it needs none."""

    def lock(self, names: Iterable[str]) -> None:
        """Waits until no other transaction has any of the names, and keeps them to the end."""
        if self.script and (new := set(names) - self.held):
            self.script.lock(new)
            self.held |= new

    def execute(self, statement: Executable, parameters: Any = None) -> Any:
        return self.connection.execute(statement, parameters)

    def execute_many(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        """It costs no round trip, so it may fail as late as the commit.

        A statement is compiled once for each object, so one that is used often is made once.
        """
        if rows and self.script:
            self.script.defer(statement, rows)
        elif rows:
            sql, values = _prepared(self.connection.dialect, statement, tuple(rows[0]))
            self.connection.exec_driver_sql(sql, list(map(values, rows)))

    def upsert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Inserts rows, or overwrites the given columns of those with the same primary key."""
        if rows:
            statement = _upsert(self.connection.dialect.name, table, tuple(rows[0]))
            if self.script:
                # One statement may not change a row twice.
                key = table.primary_key.c.keys()
                rows = list({tuple(map(row.get, key)): row for row in rows}.values())
            self.execute_many(statement, rows)

    def insert_new(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        self.execute_many(_upsert(self.connection.dialect.name, table, ()), rows)

    def new_ids(self, table: Table, count: int) -> Sequence[int]:
        """For rows that are inserted before this is asked again."""
        if self.script:
            return self.script.new_ids(table.name, count) if count else ()
        first = (self.execute(_last_id(table)).scalar() or 0) + 1
        return range(first, first + count)

    def commit(self) -> None:
        if self.script:
            self.connection.exec_driver_sql("COMMIT")
        self.connection.commit()


@lru_cache(256)
def _prepared(
    dialect: Dialect, statement: Any, keys: tuple[str, ...]
) -> tuple[str, Callable[[Mapping[str, Any]], tuple[Any, ...]]]:
    """The SQL, and what makes a row into its values. SQLAlchemy's way costs more than the write."""
    compiled = statement.compile(dialect=dialect, column_keys=keys)
    names, fixed = compiled.positiontup, compiled.params
    converters = [
        (place, convert)
        for place, name in enumerate(names)
        if (convert := compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
    ]
    fixed = {name: fixed[name] for name in names if not compiled.binds[name].required}

    def values(row: Mapping[str, Any]) -> tuple[Any, ...]:
        found = list(map(({**fixed, **row} if fixed else row).__getitem__, names))
        for place, convert in converters:
            found[place] = convert(found[place])
        return tuple(found)

    return str(compiled), values


@cache
def _last_id(table: Table) -> Executable:
    return select(func.max(table.c.id))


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
