"""The queue of alerts: each event enters it once, and leaves when it has been delivered."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Text, and_, bindparam, cast, exists, func, literal, select

from kodybot.storage import registry, runs
from kodybot.storage.causes import Cause, causes_of
from kodybot.storage.clients import Sites
from kodybot.storage.database import Transaction
from kodybot.storage.findings import Mutes, history, linked_from
from kodybot.storage.tables import core
from kodybot.storage.tables.alerts import alerting, alerts
from kodybot.storage.tables.verdicts import findings

NEW, RESOLVED, FAILED = "new", "resolved", "failed"
LOOK_BACK = 7 * 86400
"""Seconds. Bounds what a webhook gets that was off for a while. A queued alert never expires."""

_MOMENTS = {NEW: findings.c.first_seen, RESOLVED: findings.c.resolved_at}
_FINDING = cast(findings.c.id, Text)
_UNSENT = alerts.c.sent_at.is_(None)
_SENT = alerts.update().filter_by(
    **{c.name: bindparam(f"its_{c.name}") for c in alerts.primary_key}
)


class Key(NamedTuple):
    event: str
    ref: str
    at: float


class Alert(NamedTuple):
    """One for a cause, however many pages it is on and however many tasks have seen it."""

    event: str
    keys: list[Key]
    about: Any
    """A `Cause`, or a `Run`."""
    case: Any = None
    """The row of `findings` to show."""
    client: str = ""
    linked_from: Sequence[str] = ()


def collect(tx: Transaction, run: str | None) -> None:
    """Queues what has happened since the first run that had a webhook began."""
    began = tx.connection.scalar(select(core.runs.c.started_at).filter_by(run=run))
    known = tx.connection.scalar(select(alerting.c.since))
    since = min(filter(None, (known, began, tx.now)))
    tx.upsert(alerting, [dict(channel="webhook", since=since)])
    since = max(since, tx.now - LOOK_BACK)
    tx.execute(alerts.delete().where(alerts.c.sent_at < tx.now - 2 * LOOK_BACK))
    for event, moment in _MOMENTS.items():
        fresh = select(literal(event), _FINDING, moment).where(
            moment >= since, ~exists().where(_stands_for(event))
        )
        tx.execute(alerts.insert().from_select(Key._fields, fresh))
    tx.insert_new(alerts, [_key_of(each)._asdict() for each in _failures(tx, since)])


def waiting(tx: Transaction) -> list[Alert]:
    """What is to be sent. What is no news, or has since been muted or removed, leaves the queue."""
    if not (unsent := {Key(*row[:3]) for row in tx.execute(select(alerts).where(_UNSENT))}):
        return []
    due = list(_about_findings(tx, unsent))
    if starts := [key.at for key in unsent if key.event == FAILED]:
        failed = (
            run for run in runs.since(tx.connection, min(starts) - 1, tx.now) if run.is_failure
        )
        due += [Alert(FAILED, [_key_of(run)], run) for run in failed if _key_of(run) in unsent]
    dropped = unsent - {key for alert in due for key in alert.keys}
    mark_sent(tx, [key for key in dropped if key.event != FAILED])
    # A run that only seemed to have died may yet fail, and must then be queued again.
    for key in dropped:
        if key.event == FAILED:
            tx.execute(alerts.delete().filter_by(**key._asdict()))
    return due


def _about_findings(tx: Transaction, unsent: set[Key]) -> Iterator[Alert]:
    clients = Sites(registry.entries(tx.connection))
    queries = (select(findings.c.subject).join(alerts, _stands_for(event)) for event in _MOMENTS)
    subjects = {each for query in queries for each in tx.connection.scalars(query.where(_UNSENT))}
    for client, subject in sorted({clients.of(each): each for each in subjects}.items()):
        rows = history(tx.connection, clients.sites_with(subject))
        muted = Mutes(tx.connection, {row.subject for row in rows}, tx.now)
        for cause in causes_of(
            row
            for row in rows
            if clients.of(row.subject) == client
            and not muted.cover(row.subject, row.check, row.url)
        ):
            fresh = _queued(cause, NEW, unsent)
            if news := cause.news_among(fresh.values()):
                pages = linked_from(tx.connection, news[0])
                yield Alert(NEW, list(fresh), cause, news[0], client, pages)
            if cause.ended and (mended := _queued(cause, RESOLVED, unsent)):
                yield Alert(RESOLVED, list(mended), cause, cause.lead, client)


def _queued(cause: Cause, event: str, unsent: set[Key]) -> dict[Key, Any]:
    moment = _MOMENTS[event].name
    keys = {Key(event, str(case.id), getattr(case, moment)): case for case in cause.cases}
    return {key: case for key, case in keys.items() if key in unsent}


def mark_sent(tx: Transaction, keys: list[Key]) -> None:
    rows = [{f"its_{name}": value for name, value in key._asdict().items()} for key in keys]
    tx.execute_many(_SENT, [dict(row, sent_at=tx.now) for row in rows])


def _stands_for(event: str) -> Any:
    return and_(alerts.c.event == event, alerts.c.ref == _FINDING, alerts.c.at == _MOMENTS[event])


def _key_of(run: runs.Run) -> Key:
    return Key(FAILED, run.id, run.started_at)


def _failures(tx: Transaction, since: float) -> list[runs.Run]:
    """The runs that failed after a moment. One that died did so when its heartbeat ran out."""
    table, locks = core.runs, core.locks
    heartbeat = locks.c.name == literal(runs.heartbeat_of("")) + table.c.run
    ended = func.coalesce(table.c.ended_at, locks.c.until, table.c.started_at)
    query = select(table.c.run, table.c.started_at).outerjoin(locks, heartbeat)
    query = query.where(ended >= since, table.c.state.not_in(("done", "findings")))
    if not (starts := dict(tx.execute(query).all())):
        return []
    recent = runs.since(tx.connection, min(starts.values()) - 1, tx.now)
    return [run for run in recent if run.id in starts and run.is_failure]
