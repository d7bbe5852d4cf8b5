"""What the reports read from the database, besides each client's standing."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, select

from kodybot.operations.verdicts import Standing
from kodybot.storage.clients import ADVERT_TASKS
from kodybot.storage.registry import Entry
from kodybot.storage.results import LATEST
from kodybot.storage.tables.core import results
from kodybot.storage.tables.kody import link_answers, link_places
from kodybot.storage.tables.stores import store_notes
from kodybot.todas.storefront import SHOPIFY
from kodybot.web.urls import site_of

STUDY = "todas_data_study"


def results_of(connection: Connection, tasks: Collection[str], sites: list[Standing]) -> list[Any]:
    """Oldest first."""
    c, visits = LATEST.c, (visit for site in sites for visit in site.visits)
    domains = {site_of(visit.subject) for visit in visits if visit.task in tasks}
    query = select(LATEST).where(c.site.in_(domains), c.task.in_(tasks), c.kind != "skipped")
    return list(connection.execute(query.order_by(c.id)))


def links_of(connection: Connection, sites: list[Standing]) -> list[Any]:
    """Each place where a link stands, with the link's answer if it has one."""
    # The links of a site that a client only advertises on are its owner's business.
    rows = (row for site in sites for row in (*site.visits, *site.cases))
    subjects = {row.subject for row in rows if row.task not in ADVERT_TASKS}
    place, answer = link_places.c, link_answers.c
    query = select(place.page, place.url, answer.verdict, answer.reason, answer.checked_at)
    query = query.outerjoin(link_answers, answer.url == place.url)
    return list(connection.execute(query.where(place.subject.in_(subjects)).order_by(place.page)))


def platform_of(connection: Connection, site: Standing) -> str | None:
    """What the agency says, or else what the store's home page showed."""
    if said := next(filter(None, (entry.platform for entry in site.entries)), None):
        return said
    c, stores = store_notes.c, {row.subject for row in (*site.visits, *site.cases)}
    query = select(c.name, c.value).where(c.store.in_(stores), c.name.in_(("platform", "theme")))
    notes = {row.name: row.value for row in connection.execute(query)}
    # Only Shopify's themes are noted.
    return notes.get("platform") or (SHOPIFY if "theme" in notes else None)


def nightly_checks(
    connection: Connection, watched: list[Entry], since: float, until: float
) -> list[float]:
    """When the night watch or an advert's check came to a verdict."""
    c = results.c
    is_store = (c.task == "todas_night_watch") & (c.kind == "store")
    is_advert = (c.kind == "destination") & c.item["reachable"].as_boolean().is_not(None)
    query = select(c.stored_at).where(c.url.in_({each.url for each in watched}))
    query = query.where(is_store | is_advert, c.stored_at >= since, c.stored_at < until)
    return list(connection.scalars(query))


def studied(connection: Connection) -> list[Any]:
    """The latest indicators of each store."""
    query = select(LATEST).filter_by(task=STUDY, kind="indicators").order_by(LATEST.c.id)
    return list({row.site: row for row in connection.execute(query)}.values())
