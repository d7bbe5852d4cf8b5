"""What the reports read from the database."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Text, case, cast, func, select

from kodybot.items.findings import SEVERITIES
from kodybot.storage import findings
from kodybot.storage.results import LATEST
from kodybot.storage.tables.core import ledger, results, runs

STUDY = "todas_data_study"

# The other tasks read a site for someone else's sake, so they say nothing to its owner.
_FOR_OTHERS = (
    STUDY,
    "kody_news",
    "kody_source_check",
    "todas_fact_check",
    "todas_offpage",
    "todas_platform_watch",
    "todas_theme_watch",
)


@dataclass
class OpenPeriod:
    """One problem, from when a task first found it until the last one no longer did."""

    row: Any
    """Its latest row in `findings`."""
    began: float
    ended: float | None

    @property
    def key(self) -> tuple[str, ...]:
        return self.row.site, self.row.check, self.row.url, self.row.about

    @property
    def rank(self) -> int:
        return -SEVERITIES.index(self.row.severity)

    def is_open_at(self, moment: float) -> bool:
        return self.began <= moment and (self.ended is None or self.ended > moment)


class Visit(NamedTuple):
    """A task's last run on a site."""

    task: str
    began: float
    ended: float
    requests: int
    pages_read: int


def periods(connection: Connection, site: str | None, now: float) -> tuple[list[OpenPeriod], int]:
    """The problems that are not muted, and how many open ones are."""
    rows = findings.history(connection, site)
    mutes = findings.Mutes(connection, {row.subject for row in rows}, now)
    muted = {row.id for row in rows if mutes.cover(row.subject, row.check, row.url)}
    hidden = merged(row for row in rows if row.id in muted)
    shown = merged(row for row in rows if row.id not in muted)
    return shown, sum(period.ended is None for period in hidden)


def merged(rows: Iterable[Any]) -> list[OpenPeriod]:
    """A problem that two tasks have found at the same time is one problem."""
    all_spells: list[OpenPeriod] = []
    latest: dict[tuple[str, ...], OpenPeriod] = {}
    for row in sorted(rows, key=lambda row: row.first_seen):
        new = OpenPeriod(row, row.first_seen, row.resolved_at)
        if (period := latest.get(new.key)) and period.is_open_at(row.first_seen):
            period.ended = period.ended and row.resolved_at and max(period.ended, row.resolved_at)
            period.row = max(
                period.row, row, key=lambda each: (not each.resolved_at, each.last_seen)
            )
        else:
            latest[new.key] = new
            all_spells.append(new)
    return all_spells


def last_visits(connection: Connection, site: str) -> list[Visit]:
    """Newest first."""
    is_read = (ledger.c.role == "page") & (ledger.c.status < 300)
    began = func.coalesce(func.min(runs.c.started_at), func.min(ledger.c.at))
    ended = func.max(ledger.c.at)
    query = (
        select(ledger.c.task, began, ended, func.count(), func.count(case((is_read, 1))))
        .outerjoin(runs, runs.c.run == ledger.c.run)
        .where(ledger.c.site == site, _for_the_owner(ledger.c.task))
        .group_by(ledger.c.task, ledger.c.run)
        .order_by(ended)
    )
    last = {row.task: Visit(*row) for row in connection.execute(query)}
    return sorted(last.values(), key=lambda visit: -visit.ended)


def first_visit(connection: Connection, site: str) -> float | None:
    query = select(func.min(ledger.c.at)).where(_for_the_owner(ledger.c.task))
    first: float | None = connection.scalar(query.where(ledger.c.site == site))
    return first


def last_results(connection: Connection) -> dict[str, float]:
    """When each site last had a result other than `skipped`."""
    query = select(results.c.site, func.max(results.c.stored_at)).group_by(results.c.site)
    query = query.where(results.c.kind != "skipped", _for_the_owner(results.c.task))
    return dict(connection.execute(query).all())


def results_for(connection: Connection, site: str | None) -> list[Any]:
    """A site's rows and the links that may stand on its pages, or those of all sites."""
    kind, task = LATEST.c.kind, LATEST.c.task
    wanted = kind.in_(("link", "destination", "pixel")) | (task == "todas_ranking_pages")
    if site:
        own = (LATEST.c.site == site) & (wanted | kind.in_(("ai_access", "skipped")))
        wanted = own | ((kind == "link") & cast(LATEST.c.item, Text).contains(site))
    else:
        wanted |= kind == "store"
    query = select(LATEST).where(wanted, _for_the_owner(task), LATEST.c.site != "")
    return list(connection.execute(query.order_by(LATEST.c.stored_at, LATEST.c.id)))


def studied(connection: Connection) -> list[Any]:
    """The latest indicators of each store."""
    query = select(LATEST).filter_by(task=STUDY, kind="indicators").order_by(LATEST.c.id)
    return list({row.site: row for row in connection.execute(query)}.values())


def _for_the_owner(task: Any) -> Any:
    return task.not_in(_FOR_OTHERS) & ~task.startswith("codai")
