"""The report on one client, for that client."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.operations.verdicts import Standing, State, standings
from kodybot.reports import charts, results, stored
from kodybot.reports.rendering import render
from kodybot.storage.causes import Cause
from kodybot.storage.database import Database
from kodybot.utils.terminal import count
from kodybot.web.urls import site_of

_HEADLINES = {
    State.UNREAD: "The site could not be read.",
    State.UNCONFIRMED: "Something failed once, and is not confirmed yet.",
    State.PARTLY_READ: "Nothing to fix was found in what could be read.",
    State.STALE: "The site has not been checked lately.",
    State.UNCHECKED: "The site has not been checked yet.",
    State.FINE: "Nothing to fix was found.",
}


class Tally(NamedTuple):
    severities: Counter[str]
    advice: int
    new: int
    resolved: int

    @classmethod
    def of(cls, clients: Iterable[Standing], since: float) -> "Tally":
        severities, advice, new, resolved = Counter[str](), 0, 0, 0
        for each in clients:
            severities += each.severities
            advice += len(each.advice)
            new += sum(cause.began >= since for cause in each.to_fix)
            resolved += len(each.resolved_since(since))
        return cls(severities, advice, new, resolved)


def site_report(config: Config, database: Database, typed: str, days: int) -> tuple[str, str]:
    """The client's name, and its report."""
    now = database.now()
    with database.reading() as connection:
        if not (found := standings(connection, now, typed)):
            raise WrongCall(f"Nothing is stored about {typed}. `scrapy report` lists the sites.")
        standing, *others = found
        if others:
            names = ", ".join(each.site for each in found)
            raise WrongCall(f"{typed} has several clients. Name one: {names}.")
        subjects = {each.subject for each in (*standing.visits, *standing.cases)}
        links = stored.links_of(connection, subjects)
        rows = stored.results_of(connection, results.DETAILED, set(map(site_of, subjects)))
    since = now - days * 86400
    first_check = min((visit.at for visit in standing.visits), default=None)
    return standing.site, render(
        "site",
        config.time_zone,
        site=standing.site,
        now=now,
        since=since,
        days=days,
        headline=_headline(standing),
        standing=standing,
        tally=Tally.of([standing], since),
        groups=_grouped(cause for cause in standing.to_fix if not results.is_dead_link(cause)),
        advice=_grouped(standing.advice),
        resolved=standing.resolved_since(since),
        is_dead_link=results.is_dead_link,
        places=results.places(links),
        chart=charts.findings_by_day(standing.causes, first_check, now, config.time_zone),
        sections=[*results.dead_links(standing, links), *results.sections(standing, rows)],
        unconfirmed=results.unconfirmed(standing, links),
        ai_access=results.ai_access(standing, rows),
        unread=results.unread(standing),
    )


def _headline(standing: Standing) -> str:
    if not (to_fix := len(standing.to_fix)):
        return _HEADLINES[standing.state]
    critical = standing.severities["critical"]
    urgent = f", {critical:,} of them critical" if to_fix > 1 else ", and it is critical"
    return f"{count(to_fix, 'thing')} to fix{urgent if critical else ''}."


def _grouped(causes: Iterable[Cause]) -> list[list[Cause]]:
    """Findings that share a severity and a fix are shown together."""
    groups: dict[tuple[str, ...], list[Cause]] = {}
    for cause in causes:
        lead = cause.lead
        groups.setdefault((lead.severity, lead.check, lead.fix), []).append(cause)
    return list(groups.values())
