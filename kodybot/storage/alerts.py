"""The queue of alerts: an event enters it once for each destination, and leaves when delivered.

All deciding is done on what was read beforehand. The writes are short, and may be repeated.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Text, bindparam, cast, exists, func, literal, select

from kodybot.storage import runs
from kodybot.storage.tables import core
from kodybot.storage.tables.alerts import alerting, alerts
from kodybot.storage.tables.verdicts import findings
from kodybot.storage.transaction import Transaction

NEW, RESOLVED, FAILED = "new", "resolved", "failed"
CLIENTS = "clients"
"""In place of a destination: the event has been queued for those of its client."""
LOOK_BACK = 7 * 86400
"""Seconds. Bounds what a destination gets that was off for a while. A queued alert waits on."""

_MOMENTS = {NEW: findings.c.first_seen, RESOLVED: findings.c.resolved_at}
_UNSENT = alerts.c.sent_at.is_(None)
_IS_THE_ROW = [column == bindparam(f"its_{column.name}") for column in alerts.primary_key]
_UPDATE = alerts.update().where(*_IS_THE_ROW)
_DELETE = alerts.delete().where(*_IS_THE_ROW)


class Key(NamedTuple):
    event: str
    ref: str
    at: float

    @classmethod
    def of(cls, event: str, case: Any) -> "Key":
        return cls(event, str(case.id), getattr(case, _MOMENTS[event].name))

    @classmethod
    def of_run(cls, run: runs.Run) -> "Key":
        return cls(FAILED, run.id, run.started_at)


def begin(tx: Transaction, channels: Collection[str], run: str | None) -> dict[str, float]:
    """From when each is told: the start of the first run that knew of it."""
    began = tx.connection.scalar(select(core.runs.c.started_at).filter_by(run=run)) or tx.now
    tx.insert_new(alerting, [dict(channel=each, since=began) for each in channels])
    earlier = alerting.c.channel.in_(channels) & (alerting.c.since > began)
    tx.execute(alerting.update().where(earlier).values(since=began))
    known = since(tx.connection, channels)
    return {each: max(known[each], tx.now - LOOK_BACK) for each in channels}


def since(connection: Connection, channels: Collection[str]) -> dict[str, float]:
    rows = connection.execute(select(alerting).where(alerting.c.channel.in_(channels)))
    return {row.channel: row.since for row in rows}


def move_on(tx: Transaction, channel: str, moment: float) -> None:
    tx.upsert(alerting, [dict(channel=channel, since=moment)])


def fresh_cases(
    connection: Connection, destination: str, start: float
) -> Iterator[tuple[Key, Any]]:
    """The events that have not been queued for it, each with enough to tell whose it is."""
    c = findings.c
    for event, moment in _MOMENTS.items():
        queued = select(alerts).filter_by(destination=destination, event=event, at=moment)
        is_queued = exists(queued.filter_by(ref=cast(c.id, Text)))
        query = select(c.id, c.subject, c.task, c.url, moment).where(moment >= start, ~is_queued)
        yield from ((Key.of(event, row), row) for row in connection.execute(query))


def failures(connection: Connection, start: float, now: float) -> list[runs.Run]:
    """The runs that failed after a moment. One that died did so when its heartbeat ran out."""
    table, locks = core.runs, core.locks
    heartbeat = locks.c.name == literal(runs.heartbeat_of("")) + table.c.run
    ended = func.coalesce(table.c.ended_at, locks.c.until, table.c.started_at)
    query = select(table.c.run, table.c.started_at).outerjoin(locks, heartbeat)
    query = query.where(ended >= start, table.c.state.not_in(("done", "findings")))
    if not (starts := {row.run: row.started_at for row in connection.execute(query)}):
        return []
    recent = runs.since(connection, min(starts.values()) - 1, now)
    return [run for run in recent if run.id in starts and run.is_failure]


def add(tx: Transaction, queued: Mapping[str, Iterable[Key]]) -> None:
    rows = [
        dict(key._asdict(), destination=name, sent_at=tx.now if name == CLIENTS else None)
        for name, keys in queued.items()
        for key in keys
    ]
    tx.insert_new(alerts, rows)


def waited_for(connection: Connection) -> set[str]:
    return set(connection.scalars(select(alerts.c.destination).where(_UNSENT).distinct()))


def unsent(connection: Connection, destination: str) -> set[Key]:
    query = select(*(alerts.c[name] for name in Key._fields)).filter_by(destination=destination)
    return {Key(*row) for row in connection.execute(query.where(_UNSENT))}


def mark_sent(tx: Transaction, destination: str, keys: Iterable[Key]) -> None:
    rows = [dict(row, sent_at=tx.now) for row in _named(destination, keys)]
    tx.execute_many(_UPDATE, rows)


def drop(tx: Transaction, destination: str, keys: Collection[Key]) -> None:
    """For what is no news, or has since been muted or removed."""
    mark_sent(tx, destination, (key for key in keys if key.event != FAILED))
    # A run that only seemed to have died may yet fail, and must then be queued again.
    failed = _named(destination, (key for key in keys if key.event == FAILED))
    tx.execute_many(_DELETE, failed)


def _named(destination: str, keys: Iterable[Key]) -> list[dict[str, Any]]:
    return [
        dict(its_destination=destination, its_event=event, its_ref=ref, its_at=at)
        for event, ref, at in keys
    ]
