"""The report on all clients and runs, for the agency."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from unicodedata import normalize

from kodybot.config import Config
from kodybot.operations import verdicts
from kodybot.operations.status import statuses
from kodybot.operations.verdicts import Standing, State
from kodybot.reports import charts
from kodybot.reports.client import client_report, jobs_of
from kodybot.reports.period import Period, Tally
from kodybot.reports.rendering import render
from kodybot.storage import runs
from kodybot.storage.clients import Client
from kodybot.storage.database import Database
from kodybot.tasks.loader import all_tasks

MOST_RUNS = 50
INDEX = "index.html"

_UNMARKED = str.maketrans({"æ": "ae", "ø": "o"})


def overview(config: Config, database: Database, period: Period, language: str | None) -> str:
    return _overview(config, database, _sites(database, period), period, language, {})


def every_report(
    config: Config, database: Database, period: Period, language: str | None
) -> Iterator[tuple[str, str]]:
    """File names and reports: each client's, and last the overview that links to them."""
    clients = verdicts.by_client(sites := _sites(database, period))
    files, taken = {}, {INDEX}
    for client in sorted(clients):
        stem = file_stem(client.name)
        names = (f"{stem}-{number}.html" if number > 1 else f"{stem}.html" for number in count(1))
        files[client] = next(name for name in names if name not in taken)
        taken.add(files[client])
    with database.reading() as connection:
        for client, own in clients.items():
            report = client_report(config, connection, client.name, own, period, language)
            yield files[client], report
    yield INDEX, _overview(config, database, sites, period, language, files)


def file_stem(name: str) -> str:
    """Safe on any file system, and in a link."""
    letters = normalize("NFKD", name.casefold().translate(_UNMARKED)).encode("ascii", "ignore")
    return re.sub(r"[^a-z0-9.]+", "-", letters.decode())[:80].strip("-.") or "client"


def _sites(database: Database, period: Period) -> list[Standing]:
    with database.reading() as connection:
        return verdicts.current(verdicts.standings(connection, period.now))


def _overview(
    config: Config,
    database: Database,
    sites: list[Standing],
    period: Period,
    language: str | None,
    files: Mapping[Client, str],
) -> str:
    health = list(statuses(config, database, all_tasks()))
    earliest = min(period.since, period.now - charts.MOST_DAYS * 86400)
    with database.reading() as connection:
        recent = runs.since(connection, earliest, period.now)
    causes = [cause for site in sites for cause in site.causes]
    in_period = [run for run in recent if period.holds(run.started_at)]
    endings = [(run.started_at, "failed" if run.is_failure else "good") for run in recent]
    clients, doubts = verdicts.by_client(sites), Counter(site.doubt for site in sites)
    return render(
        "overview",
        config,
        language or config.agency_language,
        now=period.now,
        period=period,
        tally=Tally.of(sites, period),
        sites=sites,
        doubts=[(state, doubts[state]) for state in State if doubts[state]],
        clients=[(client, own, Tally.of(own, period)) for client, own in clients.items()],
        files=files,
        first_job={
            client: job.causes[0].lead
            for client, own in clients.items()
            for job in jobs_of((cause, None) for site in own for cause in site.to_fix)[:1]
        },
        chart=charts.findings_by_day(causes, None, period) if causes else None,
        health=sorted(health, key=lambda each: not (each.failure or each.overdue_since)),
        unwell=sum(bool(each.failure or each.overdue_since) for each in health),
        runs=in_period[::-1][:MOST_RUNS],
        run_count=len(in_period),
        failed_count=sum(run.is_failure for run in in_period),
        run_chart=charts.events_by_day(("good", "failed"), endings, period),
    )
