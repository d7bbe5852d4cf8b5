"""Queues what has happened for those who are to hear of it, and delivers what is waiting."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection

from kodybot.errors import WrongCall
from kodybot.operations.alerts.recipients import WEBHOOK, Reader, operator_destinations, recipients
from kodybot.operations.alerts.sending import Sender, Taken, to_each
from kodybot.operations.alerts.wording import Alert, Wording
from kodybot.services.messages import NotDelivered
from kodybot.storage import alerts, runs
from kodybot.storage.alerts import CLIENTS, FAILED, NEW, RESOLVED, Key
from kodybot.storage.causes import Cause, causes_of
from kodybot.storage.clients import Clients, Place
from kodybot.storage.database import Database
from kodybot.storage.findings import LinkedFrom, Mutes, history, subjects_of
from kodybot.utils.terminal import count


class Delivery(NamedTuple):
    sent: int
    left: int
    problem: str | None = None
    """Why some are left. None if another process is sending them."""

    def __str__(self) -> str:
        sent = f"Sent {count(self.sent, 'alert')}."
        if not self.left:
            return sent if self.sent else "No alert is waiting."
        why = f"{self.problem}. `scrapy alerts` or the next run tries again"
        why = why if self.problem else "another process is sending"
        return f"{f'{sent} ' * bool(self.sent)}{count(self.left, 'alert')} waiting: {why}."


def deliver(database: Database, seconds: float, run: str | None = None) -> Delivery:
    """Where another process is at it, that one sends ours too."""
    deadline, readers = time.monotonic() + seconds, recipients(database)
    _collect(database, readers, run)
    with database.reading() as connection:
        due = alerts.waited_for(connection)
    clients = _lately_read(database)
    done = to_each(
        (each for each in readers if each in due),
        lambda each: _deliver_to(database, each, readers[each], clients, deadline),
    )
    problems = "; ".join(each.problem for each in done if each.problem)
    sent, left = sum(each.sent for each in done), sum(each.left for each in done)
    return Delivery(sent, left, problems or None)


def problem_at(destination: str, error: Exception) -> str:
    said = str(error).removesuffix(".")
    return said if destination == WEBHOOK or destination in said else f"for {destination}, {said}"


def _lately_read(database: Database) -> Callable[[], Clients]:
    """Each destination needs all the clients, and an agency has a destination for each."""

    @lru_cache(1)
    def read_in(second: int) -> Clients:
        with database.reading() as connection:
            return Clients(connection)

    def read() -> Clients:
        with turn:
            return read_in(int(time.monotonic()))

    turn = threading.Lock()
    return read


def _collect(database: Database, readers: dict[str, list[Reader]], run: str | None) -> None:
    """Processes may differ in the operator's destinations, so each of those keeps its own count."""
    has_clients = any(reader.client for each in readers.values() for reader in each)
    channels = [*operator_destinations(), *[CLIENTS] * has_clients]
    with database.writing("alerts") as tx:
        starts = alerts.begin(tx, channels, run)
    queued: dict[str, set[Key]] = defaultdict(set)
    with database.reading() as connection:
        clients = Clients(connection) if has_clients else None
        for channel, start in starts.items():
            for key, case in alerts.fresh_cases(connection, channel, start):
                queued[channel].add(key)
                if clients and channel == CLIENTS:
                    for destination in clients.place_of(case).client.alerts_to:
                        queued[destination].add(key)
            if channel != CLIENTS:
                failed = alerts.failures(connection, start, database.now())
                queued[channel].update(map(Key.of_run, failed))
    if any(queued.values()):
        with database.writing("alerts") as tx:
            alerts.add(tx, queued)


def _deliver_to(
    database: Database,
    destination: str,
    readers: list[Reader],
    clients: Callable[[], Clients],
    deadline: float,
) -> Delivery:
    sender, sent, left = Sender(database, destination, deadline, "alerts"), 0, 0
    tried: set[Key] = set()

    def untried() -> set[Key]:
        with database.reading() as connection:
            return alerts.unsent(connection, destination) - tried

    try:
        # The last look comes after letting go, for what others queued and left to us meanwhile.
        while untried():
            with sender.turn():
                tried |= (keys := untried())
                waiting = _waiting(database, keys, readers, clients())
                due = [alert for own in waiting.values() for alert in own]
                left += len(due)
                with database.writing(destination) as tx:
                    alerts.drop(tx, destination, keys - _keys(due))
                for reader, own in waiting.items():
                    for entries in sender.send(Wording(reader).letter(own)):
                        with database.writing(destination) as tx:
                            alerts.mark_sent(tx, destination, _keys(entries))
                        sent += sum(entry.alerts for entry in entries)
    except Taken:
        waiting = _waiting(database, untried(), readers, clients())
        return Delivery(sent, sum(map(len, waiting.values())))
    except (NotDelivered, WrongCall) as error:
        return Delivery(sent, left - sent, problem_at(destination, error))
    problem = problem_at(destination, sender.refusal) if sender.refusal else None
    return Delivery(sent, left - sent, problem)


def _keys(holders: Iterable[Any]) -> set[Key]:
    return {key for holder in holders for key in holder.keys}


def _waiting(
    database: Database, keys: set[Key], readers: list[Reader], clients: Clients
) -> dict[Reader, list[Alert]]:
    """Whose a finding is, and how severe, is decided now: it may have changed in the queue."""
    waiting: dict[Reader, list[Alert]] = defaultdict(list)
    with database.reading() as connection:
        starts = [key.at for key in keys if key.event == FAILED]
        if starts and not readers[0].client:
            for run in runs.since(connection, min(starts) - 1, database.now()):
                if run.is_failure and Key.of_run(run) in keys:
                    waiting[readers[0]].append(Alert(FAILED, [Key.of_run(run)], run))
        causes = list(_causes(connection, keys, clients, database.now()))
        linked = LinkedFrom(connection, (case for _, cause in causes for case in cause.current))
    for place, cause in causes:
        for alert in _alerts(place, cause, keys, linked):
            if own := [each for each in readers if each.wants(place.client, alert.case.severity)]:
                waiting[own[0]].append(alert)
    return waiting


def _causes(
    connection: Connection, keys: set[Key], clients: Clients, now: float
) -> Iterator[tuple[Place, Cause]]:
    if not (subjects := subjects_of(connection, (int(k.ref) for k in keys if k.event != FAILED))):
        return
    rows = history(connection, {s for each in subjects for s in clients.sites.sites_with(each)})
    muted = Mutes(connection, {row.subject for row in rows}, now)
    places: dict[Place, list[Any]] = defaultdict(list)
    for row in rows:
        if not muted.cover(row.subject, row.check, row.url):
            places[clients.place_of(row)].append(row)
    yield from ((place, cause) for place in sorted(places) for cause in causes_of(places[place]))


def _alerts(place: Place, cause: Cause, keys: set[Key], linked: LinkedFrom) -> Iterator[Alert]:
    fresh = _queued(cause.cases, NEW, keys)
    # Whoever has acknowledged it knows of it, until it gets worse.
    if fresh and not cause.acknowledged_at and (news := cause.news_among(fresh.values())):
        yield Alert(NEW, list(fresh), cause, news[0], place, linked(news[0]))
    if cause.ended and (mended := _queued(cause.cases, RESOLVED, keys)):
        yield Alert(RESOLVED, list(mended), cause, cause.lead, place)


def _queued(cases: Sequence[Any], event: str, keys: set[Key]) -> dict[Key, Any]:
    return {key: case for case in cases if (key := Key.of(event, case)) in keys}
