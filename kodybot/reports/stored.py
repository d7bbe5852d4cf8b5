"""What the reports read from the database, besides each client's standing."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, select

from kodybot.storage.results import LATEST
from kodybot.storage.tables.kody import link_answers, link_places

STUDY = "todas_data_study"


def results_of(connection: Connection, tasks: Collection[str], sites: Collection[str]) -> list[Any]:
    """Oldest first."""
    c = LATEST.c
    query = select(LATEST).where(c.site.in_(sites), c.task.in_(tasks), c.kind != "skipped")
    return list(connection.execute(query.order_by(c.id)))


def links_of(connection: Connection, subjects: Collection[str]) -> list[Any]:
    """Each place where a link stands, with the link's answer if it has one."""
    place, answer = link_places.c, link_answers.c
    query = select(place.page, place.url, answer.verdict, answer.reason, answer.checked_at)
    query = query.outerjoin(link_answers, answer.url == place.url)
    return list(connection.execute(query.where(place.subject.in_(subjects)).order_by(place.page)))


def studied(connection: Connection) -> list[Any]:
    """The latest indicators of each store."""
    query = select(LATEST).filter_by(task=STUDY, kind="indicators").order_by(LATEST.c.id)
    return list({row.site: row for row in connection.execute(query)}.values())
