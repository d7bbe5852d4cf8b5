"""The record of runs. It holds no arguments, as those may be addresses or queries."""

import socket
from collections.abc import Mapping
from itertools import chain, count
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, exists, func, literal, select

from kodybot.storage.locks import LEASE
from kodybot.storage.tables.core import locks, runs
from kodybot.storage.transaction import Transaction
from kodybot.utils.times import iso

GAVE_WAY = "gave way"
"""The same job was still running, so this one did nothing."""


class Start(NamedTuple):
    run: str
    task: str
    scheduled: bool
    job: str | None = None
    """scrapyd's id for it."""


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
    """running, done, findings, stopped, failed, `GAVE_WAY`, or died if its process went without a
    word."""

    @property
    def is_failure(self) -> bool:
        return self.state in ("failed", "died") or (self.state == "stopped" and self.scheduled)

    @property
    def outcome(self) -> str:
        counts = ", ".join(f"{number:,} {label}" for label, number in self.counts.items())
        return f"{self.state} ({detail})" if (detail := self.error or counts) else self.state

    def as_json(self) -> dict[str, Any]:
        ended_at = self.ended_at and iso(self.ended_at)
        return self._asdict() | dict(started_at=iso(self.started_at), ended_at=ended_at)


def heartbeat_of(run_id: str) -> str:
    """The lock that a run holds for as long as its process lives."""
    return f"run {run_id}"


def id_for(connection: Connection, job: str) -> str:
    """The job's id, with a number after it if that has been used before."""
    taken = set(
        connection.scalars(select(runs.c.run).where(runs.c.run.startswith(job, autoescape=True)))
    )
    names = chain([job], (f"{job}.{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def begin(tx: Transaction, started: list[Start]) -> None:
    """A run that is already recorded stays as it is."""
    common = dict(machine=socket.gethostname(), started_at=tx.now, counts={}, state="running")
    tx.insert_new(runs, [common | each._asdict() for each in started])


def end(
    tx: Transaction, run: str, state: str, counts: Mapping[str, int], error: str | None
) -> None:
    values = dict(ended_at=tx.now, state=state, counts=dict(counts), error=error and error[:500])
    tx.execute(runs.update().filter_by(run=run).values(values))
    tx.execute(locks.delete().filter_by(name=heartbeat_of(run)))


def since(connection: Connection, moment: float, now: float) -> list[Run]:
    """The runs that started after a moment, oldest first."""
    query = select(runs).where(runs.c.started_at > moment, runs.c.state != GAVE_WAY)
    return [*_read(connection, query.order_by(runs.c.id), now).values()]


def latest(connection: Connection, now: float) -> list[Run]:
    """Each task's last scheduled run and its last other one, oldest first."""
    newest = select(func.max(runs.c.id)).where(runs.c.state != GAVE_WAY)
    query = select(runs).where(runs.c.id.in_(newest.group_by(runs.c.task, runs.c.scheduled)))
    return [*_read(connection, query.order_by(runs.c.id), now).values()]


def named(connection: Connection, name: str, now: float) -> Run | None:
    """The run with that id. A job id that was used more than once names its newest run."""
    query = select(runs).where((runs.c.run == name) | (runs.c.job == name))
    return next(iter(_read(connection, query.order_by(runs.c.id.desc()), now).values()), None)


def page(
    connection: Connection, task: str | None, below: int | None, most: int | None, now: float
) -> dict[int, Run]:
    """The newest first, each under the number that the next page can start `below`."""
    query = select(runs).filter_by(task=task) if task else select(runs)
    query = query.where(runs.c.id < below) if below else query
    return _read(connection, query.order_by(runs.c.id.desc()).limit(most), now)


def _read(connection: Connection, query: Select[Any], now: float) -> dict[int, Run]:
    # One that lasts far longer was last renewed before the clock was set back.
    held = locks.c.until.between(now, now + 4 * LEASE)
    # In one statement, or a run that began or ended between two would seem to have died.
    heartbeat = locks.c.name == literal(heartbeat_of("")) + runs.c.run
    query = query.add_columns(exists().where(heartbeat, held).label("is_alive"))
    return {row.id: _run(row) for row in connection.execute(query)}


def _run(row: Row[Any]) -> Run:
    died = row.state == "running" and not row.is_alive
    fields = {name: getattr(row, name) for name in Run._fields[1:]}
    return Run(row.run, **fields)._replace(state="died" if died else row.state)
