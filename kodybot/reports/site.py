"""The report on one site, for its owner."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.reports import charts, results, stored
from kodybot.reports.rendering import render
from kodybot.reports.stored import OpenPeriod, Visit
from kodybot.storage import registry
from kodybot.storage.database import Database
from kodybot.utils.terminal import count
from kodybot.web.urls import site_of


class Tally(NamedTuple):
    open: list[OpenPeriod]
    new: int
    resolved: list[OpenPeriod]
    """Within the period, the latest first."""

    @classmethod
    def of(cls, periods: Iterable[OpenPeriod], since: float) -> "Tally":
        ordered = sorted(
            periods, key=lambda period: (period.rank, period.row.check, period.row.url)
        )
        still = [period for period in ordered if period.ended is None]
        back = {period.key for period in still}
        ended = (each for each in ordered if (each.ended or 0) >= since and each.key not in back)
        resolved = sorted(ended, key=lambda period: -(period.ended or 0))
        return cls(still, sum(period.began >= since for period in still), resolved)

    @property
    def severities(self) -> Counter[str]:
        return Counter(period.row.severity for period in self.open)


def site_report(config: Config, database: Database, site: str, days: int) -> str:
    now = database.now()
    with database.reading() as connection:
        periods, muted = stored.periods(connection, site, now)
        rows, visits = stored.results_for(connection, site), stored.last_visits(connection, site)
        first_visit = stored.first_visit(connection, site)
        registered = any(site_of(entry.url) == site for entry in registry.entries(connection))
    since = now - days * 86400
    tally, sections = Tally.of(periods, since), list(results.sections(site, rows))
    unread, ai_access = results.unread(site, rows, visits), results.ai_access(site, rows)
    examined = bool(periods or muted or sections or ai_access or any(v.pages_read for v in visits))
    if not (examined or unread or visits or registered):
        raise WrongCall(f"Nothing is stored about {site}. `scrapy report` lists the sites.")
    to_fix = len(tally.open) + sum(results.to_fix(sections).values())
    return render(
        "site",
        config.time_zone,
        site=site,
        now=now,
        since=since,
        days=days,
        headline=_headline(tally, to_fix, examined, bool(unread or (visits and not examined))),
        has_findings=bool(periods or muted or any(map(_gives_findings, visits))),
        tally=tally,
        groups=_grouped(tally.open),
        muted=muted,
        chart=charts.findings_by_day(periods, first_visit, now, config.time_zone),
        sections=sections,
        ai_access=ai_access,
        unread=unread,
        visits=visits,
    )


def _gives_findings(visit: Visit) -> bool:
    is_todas = visit.task.startswith("todas") and visit.task != "todas_ranking_pages"
    return is_todas and visit.pages_read > 0


def _headline(tally: Tally, to_fix: int, examined: bool, has_unread: bool) -> str:
    if to_fix:
        critical = tally.severities["critical"]
        urgent = f", {critical:,} of them critical" if to_fix > 1 else ", and it is critical"
        return f"{count(to_fix, 'thing')} to fix{urgent if critical else ''}."
    if not examined:
        return "The site could not be read." if has_unread else "The site has not been checked yet."
    return f"Nothing to fix was found{' in what could be read' if has_unread else ''}."


def _grouped(periods: list[OpenPeriod]) -> list[list[OpenPeriod]]:
    """Findings that share a severity and a fix are shown together."""
    groups: dict[tuple[str, ...], list[OpenPeriod]] = {}
    for period in periods:
        groups.setdefault((period.row.severity, period.row.check, period.row.fix), []).append(
            period
        )
    return list(groups.values())
