"""The report on all sites and runs, for the operator."""

from typing import Any, NamedTuple

from kodybot.config import Config
from kodybot.items.findings import SEVERITIES
from kodybot.operations.status import statuses
from kodybot.reports import charts, results, stored
from kodybot.reports.rendering import render
from kodybot.reports.site import Tally
from kodybot.storage import registry, runs
from kodybot.storage.database import Database
from kodybot.tasks.loader import Tasks
from kodybot.web.urls import site_of

MOST_RUNS = 50

_CLIENTS = ("store", "customer", "advert")


class SiteRow(NamedTuple):
    site: str
    roles: list[str]
    tally: Tally
    faults: dict[str, int]
    """Besides findings, such as dead links."""
    checked_at: float | None


def overview(config: Config, database: Database, tasks: Tasks, days: int) -> str:
    health = list(statuses(config, database, tasks))
    now, zone = database.now(), config.time_zone
    since = now - days * 86400
    with database.reading() as connection:
        periods, _ = stored.periods(connection, None, now)
        entries, checked = registry.entries(connection), stored.last_results(connection)
        kept = results.by_site(stored.results_for(connection, None))
        recent = runs.since(connection, min(since, now - charts.MOST_DAYS * 86400), now)
    sites = _sites(entries, periods, kept, checked, since)
    in_period = [run for run in recent if run.started_at >= since]
    endings = [(run.started_at, "failed" if run.is_failure else "good") for run in recent]
    return render(
        "overview",
        zone,
        now=now,
        days=days,
        tally=Tally.of(periods, since),
        has_findings=bool(periods),
        sites=sites,
        troubled=sum(bool(row.tally.open or row.faults) for row in sites),
        chart=charts.findings_by_day(periods, None, now, zone),
        health=sorted(health, key=lambda each: not (each.failure or each.overdue_since)),
        unwell=sum(bool(each.failure or each.overdue_since) for each in health),
        runs=in_period[::-1][:MOST_RUNS],
        run_count=len(in_period),
        failed_count=sum(run.is_failure for run in in_period),
        run_chart=charts.events_by_day(("good", "failed"), endings, now, zone),
    )


def _sites(
    entries: list[registry.Entry],
    periods: list[stored.OpenPeriod],
    kept: dict[str, list[Any]],
    checked: dict[str, float],
    since: float,
) -> list[SiteRow]:
    """The clients' sites and any other that was checked, those worst off first."""
    roles: dict[str, set[str]] = {}
    for entry in entries:
        if entry.role in _CLIENTS:
            role = f"{entry.role} ({entry.status})" if entry.status else entry.role
            roles.setdefault(site_of(entry.url), set()).add(role)
    own: dict[str, list[stored.OpenPeriod]] = {site: [] for site in (*roles, *kept)}
    for period in periods:
        own.setdefault(period.row.site, []).append(period)
    rows = [
        SiteRow(
            site,
            sorted(roles.get(site, ())),
            Tally.of(found, since),
            results.to_fix(results.sections(site, kept.get(site, []))),
            max((checked.get(site, 0), *(period.row.last_seen for period in found))) or None,
        )
        for site, found in sorted(own.items())
    ]
    return sorted(rows, key=_trouble, reverse=True)


def _trouble(row: SiteRow) -> list[int]:
    counts = row.tally.severities
    counts["error"] += sum(row.faults.values())
    return [counts[severity] for severity in reversed(SEVERITIES)]
