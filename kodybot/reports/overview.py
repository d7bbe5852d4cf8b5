"""The report on all clients and runs, for the operator."""

from kodybot.config import Config
from kodybot.operations import verdicts
from kodybot.operations.status import statuses
from kodybot.reports import charts
from kodybot.reports.rendering import render
from kodybot.reports.site import Tally
from kodybot.storage import runs
from kodybot.storage.database import Database
from kodybot.tasks.loader import Tasks

MOST_RUNS = 50


def overview(config: Config, database: Database, tasks: Tasks, days: int) -> str:
    health = list(statuses(config, database, tasks))
    now, zone = database.now(), config.time_zone
    since = now - days * 86400
    with database.reading() as connection:
        clients = verdicts.current(verdicts.standings(connection, now))
        recent = runs.since(connection, min(since, now - charts.MOST_DAYS * 86400), now)
    causes = [cause for client in clients for cause in client.causes]
    in_period = [run for run in recent if run.started_at >= since]
    endings = [(run.started_at, "failed" if run.is_failure else "good") for run in recent]
    return render(
        "overview",
        zone,
        now=now,
        days=days,
        tally=Tally.of(clients, since),
        has_findings=bool(causes),
        clients=[(client, Tally.of([client], since)) for client in clients],
        summary=verdicts.summary(clients),
        chart=charts.findings_by_day(causes, None, now, zone),
        health=sorted(health, key=lambda each: not (each.failure or each.overdue_since)),
        unwell=sum(bool(each.failure or each.overdue_since) for each in health),
        runs=in_period[::-1][:MOST_RUNS],
        run_count=len(in_period),
        failed_count=sum(run.is_failure for run in in_period),
        run_chart=charts.events_by_day(("good", "failed"), endings, now, zone),
    )
