"""The report on one site, for its owner."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.reports import charts, results, stored
from kodybot.reports.rendering import render
from kodybot.reports.stored import Spell, Visit
from kodybot.storage import registry
from kodybot.storage.database import Database
from kodybot.utils.terminal import count
from kodybot.web.urls import site_of


class Tally(NamedTuple):
    open: list[Spell]
    new: int
    resolved: list[Spell]
    """Within the period, the latest first."""

    @classmethod
    def of(cls, spells: Iterable[Spell], since: float) -> "Tally":
        ordered = sorted(spells, key=lambda spell: (spell.rank, spell.row.check, spell.row.url))
        still = [spell for spell in ordered if spell.ended is None]
        back = {spell.key for spell in still}
        ended = (each for each in ordered if (each.ended or 0) >= since and each.key not in back)
        resolved = sorted(ended, key=lambda spell: -(spell.ended or 0))
        return cls(still, sum(spell.began >= since for spell in still), resolved)

    @property
    def severities(self) -> Counter[str]:
        return Counter(spell.row.severity for spell in self.open)


def site_report(config: Config, database: Database, site: str, days: int) -> str:
    now = database.now()
    with database.reading() as connection:
        spells, muted = stored.spells(connection, site, now)
        rows, visits = stored.results_for(connection, site), stored.last_visits(connection, site)
        first_visit = stored.first_visit(connection, site)
        registered = any(site_of(entry.url) == site for entry in registry.entries(connection))
    since = now - days * 86400
    tally, sections = Tally.of(spells, since), list(results.sections(site, rows))
    unread, ai_access = results.unread(site, rows, visits), results.ai_access(site, rows)
    examined = bool(spells or muted or sections or ai_access or any(v.pages_read for v in visits))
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
        has_findings=bool(spells or muted or any(map(_gives_findings, visits))),
        tally=tally,
        groups=_grouped(tally.open),
        muted=muted,
        chart=charts.findings_by_day(spells, first_visit, now, config.time_zone),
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


def _grouped(spells: list[Spell]) -> list[list[Spell]]:
    """Findings that share a severity and a fix are shown together."""
    groups: dict[tuple[str, ...], list[Spell]] = {}
    for spell in spells:
        groups.setdefault((spell.row.severity, spell.row.check, spell.row.fix), []).append(spell)
    return list(groups.values())
