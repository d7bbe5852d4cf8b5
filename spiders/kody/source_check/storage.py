"""When each cited site was last read, and what was concluded."""

from typing import NamedTuple

from sqlalchemy import select

from kodybot.storage.batcher import about
from kodybot.storage.tables.kody import source_pages, sources
from kodybot.storage.transaction import Transaction
from spiders.kody.source_check.items import PageRead, Source

_ANSWER = ("url", "site_type", "way_in", "how", "judged_by", "reason", "checked_at")
_about_its_site = about(lambda reading: [f"source {reading.site}"])


class Reading(NamedTuple):
    site: str
    source: Source | None = None
    at: float = 0


def last(tx: Transaction, sites: list[str]) -> list[Reading | None]:
    return [_last(tx, site) for site in sites]


@_about_its_site
def begin(tx: Transaction, readings: list[Reading]) -> list[bool]:
    """Notes that each site is being read, unless it has been since the given reading."""
    begun = []
    for site, _, at in readings:
        begun.append(
            (tx.execute(select(sources.c.read_at).filter_by(site=site)).scalar() or 0) <= at
        )
        if begun[-1]:
            save(tx, [Reading(site)])
    return begun


@_about_its_site
def save(tx: Transaction, readings: list[Reading]) -> None:
    for site, source, _ in readings:
        answer = source and {name: getattr(source, name) for name in _ANSWER}
        tx.upsert(sources, [dict(site=site, read_at=tx.now, answer=answer)])
        tx.execute(source_pages.delete().filter_by(site=site))
        if source:
            quotes = {source.quote_url: source.quote}
            rows = [
                dict(url=page.url, site=site, place=n, title=page.title, quote=quotes.get(page.url))
                for n, page in enumerate(source.pages)
            ]
            tx.upsert(source_pages, rows)


def forget(tx: Transaction, sites: list[str]) -> None:
    tx.execute(sources.delete().where(sources.c.site.in_(sites)))


def _last(tx: Transaction, site: str) -> Reading | None:
    row = tx.execute(select(sources).filter_by(site=site)).first()
    if not row or not row.answer:
        return Reading(site, None, row.read_at) if row else None
    pages = tx.execute(select(source_pages).filter_by(site=site).order_by("place")).all()
    quote, url = next(((page.quote, page.url) for page in pages if page.quote), (None, None))
    read = [PageRead(page.url, page.title) for page in pages]
    return Reading(site, Source(**row.answer, pages=read, quote=quote, quote_url=url), row.read_at)
