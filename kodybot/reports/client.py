"""The report on one client's sites, for that client."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.operations.verdicts import Standing, State, standings
from kodybot.reports import charts, results, stored
from kodybot.reports.guides import Guide, guide_for
from kodybot.reports.period import Nights, Period, Tally
from kodybot.reports.rendering import render
from kodybot.storage import ledger
from kodybot.storage.causes import Cause, rank
from kodybot.storage.clients import Client, Clients, find
from kodybot.tasks.arguments import address_named

FIRST = 3


class Job(NamedTuple):
    """Findings that share a severity and a fix."""

    causes: list[Cause]
    platform: str | None
    guide: Guide | None


def sites_named(connection: Connection, now: float, typed: str) -> tuple[str, list[Standing]]:
    """A client's sites or one site, with what to call them."""
    if not (found := standings(connection, now, typed) or _only_asked(connection, now, typed)):
        raise WrongCall(f"Nothing is stored about {typed}. `scrapy report` lists the sites.")
    if client := find(connection, typed):
        return client.name, found
    if found[1:]:
        is_one_site = len({each.site for each in found}) == 1
        names = ", ".join(each.client.name if is_one_site else each.site for each in found)
        if is_one_site and (own := [each for each in found if each.client.name == each.site]):
            return own[0].site, own
        raise WrongCall(f"{typed} has several clients. Name one: {names}.")
    return found[0].site, found


def _only_asked(connection: Connection, now: float, typed: str) -> list[Standing]:
    """A site that has had requests but no verdict is shown as not checked."""
    if find(connection, typed) or not ledger.has_asked(connection, url := address_named(typed)):
        return []
    name = Clients(connection).sites.of(url)
    return [Standing(name, Client(name), now)]


def language_of(config: Config, sites: list[Standing]) -> str:
    """A site without a client gets the agency's."""
    has_client = any(entry.client for site in sites for entry in site.entries)
    return sites[0].client.language if has_client else config.agency_language


def client_report(
    config: Config,
    connection: Connection,
    name: str,
    sites: list[Standing],
    period: Period,
    language: str | None = None,
) -> str:
    links = stored.links_of(connection, sites)
    rows = stored.results_of(connection, results.DETAILED, sites)
    platforms = [(site, stored.platform_of(connection, site)) for site in sites]
    jobs = jobs_of((cause, platform) for site, platform in platforms for cause in site.to_fix)
    causes = [cause for site in sites for cause in site.causes]
    first_check = min((visit.at for site in sites for visit in site.visits), default=None)
    return render(
        "client",
        config,
        language or language_of(config, sites),
        name=name,
        sites=sites,
        now=period.now,
        period=period,
        state=min((site.state for site in sites), key=list(State).index),
        tally=Tally.of(sites, period),
        nights=list(_nights(connection, sites, period)) if period.month else [],
        first=jobs[:FIRST],
        later=[job for job in jobs[FIRST:] if not results.is_dead_link(job.causes[0])],
        advice=jobs_of((cause, platform) for site, platform in platforms for cause in site.advice),
        is_dead_link=results.is_dead_link,
        places=results.places(links),
        chart=charts.findings_by_day(causes, first_check, period) if causes else None,
        dead_links=results.dead_links(sites, links),
        link_job=next((job for job in jobs[FIRST:] if results.is_dead_link(job.causes[0])), None),
        sections=list(results.sections(sites, rows)),
        unconfirmed=results.unconfirmed(sites, links),
        ai_access=results.ai_access(sites, rows),
        unread=results.unread(sites, by_choice=False),
        left_out=results.unread(sites, by_choice=True),
    )


def jobs_of(causes: Iterable[tuple[Cause, str | None]]) -> list[Job]:
    """The most urgent first."""
    jobs: dict[object, Job] = {}
    for cause, platform in causes:
        lead, guide = cause.lead, guide_for(cause.lead, platform)
        key = (lead.severity, lead.bot, lead.check, lead.fix, guide)
        jobs.setdefault(key, Job([], platform, guide)).causes.append(cause)

    def urgency(job: Job) -> tuple[int, bool, int]:
        return -rank(job.causes[0].lead), not job.guide, job.guide.place if job.guide else 0

    return sorted(jobs.values(), key=urgency)


def _nights(
    connection: Connection, sites: list[Standing], period: Period
) -> Iterator[tuple[str, Nights | None]]:
    """Of the sites that are watched at night."""
    for site in sites:
        watched = [each for each in site.entries if each.role in ("store", "advert")]
        checks = stored.nightly_checks(connection, watched, period.since, period.until)
        if checks or any(each.status != "off" for each in watched):
            yield site.site, Nights.of(checks, min(each.added_at for each in watched), period)
