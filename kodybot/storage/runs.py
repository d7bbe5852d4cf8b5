"""The record of runs. It holds no arguments, as those may be addresses or queries."""

import socket
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, func, select

from kodybot.storage.database import Transaction
from kodybot.storage.tables.core import locks, runs


class Run(NamedTuple):
    id: str
    task: str
    machine: str
    scheduled: bool
    started_at: float
    ended_at: float | None
    counts: dict[str, int]
    """Its items, by label."""
    error: str | None
    state: str
    """running, done, findings, stopped, failed, or died if its process went without a word."""

    @property
    def is_failure(self) -> bool:
        return self.state in ("failed", "died") or (self.state == "stopped" and self.scheduled)


def heartbeat_of(run_id: str) -> str:
    """The lock that a run holds for as long as its process lives."""
    return f"run {run_id}"


def begin(tx: Transaction, started: list[tuple[str, str, bool]]) -> None:
    common = dict(machine=socket.gethostname(), started_at=tx.now, counts={}, state="running")
    rows = [dict(common, run=run, task=task, scheduled=flag) for run, task, flag in started]
    tx.upsert(runs, rows)


def end(
    tx: Transaction, run: str, state: str, counts: Mapping[str, int], error: str | None
) -> None:
    values = dict(ended_at=tx.now, state=state, counts=dict(counts), error=error and error[:500])
    tx.execute(runs.update().filter_by(run=run).values(values))
    tx.execute(locks.delete().filter_by(name=heartbeat_of(run)))


def since(connection: Connection, moment: float, now: float) -> list[Run]:
    """The runs that started after a moment, oldest first."""
    return _read(connection, select(runs).where(runs.c.started_at > moment), now)


def latest(connection: Connection, now: float) -> list[Run]:
    """Each task's last scheduled run and its last other one, oldest first."""
    newest = func.row_number().over(
        partition_by=(runs.c.task, runs.c.scheduled), order_by=runs.c.started_at.desc()
    )
    ranked = select(runs.c.run, newest.label("place")).subquery()
    return _read(
        connection, select(runs).where(runs.c.run.in_(select(ranked.c.run).filter_by(place=1))), now
    )


def _read(connection: Connection, query: Select[Any], now: float) -> list[Run]:
    alive = set(connection.scalars(select(locks.c.name).where(locks.c.until > now)))
    return [_run(row, alive) for row in connection.execute(query.order_by(runs.c.started_at))]


def _run(row: Row[Any], alive: set[str]) -> Run:
    died = row.state == "running" and heartbeat_of(row.run) not in alive
    fields = {name: getattr(row, name) for name in Run._fields[1:]}
    return Run(row.run, **fields)._replace(state="died" if died else row.state)
