"""Whether each task is in good order."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from kodybot.config import Config
from kodybot.storage import registry, runs
from kodybot.storage.database import Database
from kodybot.storage.runs import Run
from kodybot.tasks.loader import Tasks

GRACE = 3600


class Status(NamedTuple):
    task: str
    last: Run | None
    failure: Run | None
    overdue_since: float | None


def statuses(config: Config, database: Database, tasks: Tasks) -> Iterator[Status]:
    """For each task that has run, or has something registered to run on."""
    with database.writing() as tx:
        latest, entries = runs.latest(tx.connection, tx.now), registry.entries(tx.connection)
    with_grace = datetime.fromtimestamp(tx.now - GRACE, config.time_zone)
    for name, task in tasks.items():
        own = [run for run in latest if run.task == name]
        job = next((run for run in own if run.scheduled), None)
        needs = task.schedule and task.schedule.needs
        registered = [entry.added_at for entry in entries if entry.role == needs]
        expected_from = job.started_at if job else min(registered, default=None)
        if not own and expected_from is None:
            continue
        overdue_since = None
        if task.schedule and expected_from and not (job and job.state == "running"):
            due = task.schedule.last_due(with_grace).timestamp()
            overdue_since = due if expected_from < due else None
        # A good run by hand does not mend the scheduled job.
        failure = next((run for run in (*own[-1:], job) if run and run.is_failure), None)
        yield Status(name, own[-1] if own else None, failure, overdue_since)
