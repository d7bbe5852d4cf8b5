"""Puts pages into the index, and takes them out."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from kodybot.codai.backends import PageTerms, backend_for
from kodybot.codai.items import IndexedPage
from kodybot.codai.terms import terms
from kodybot.storage.database import Transaction
from kodybot.storage.tables.codai import pages
from kodybot.web.dates import parse_date
from kodybot.web.directives import Directives
from kodybot.web.urls import host_of, site_of

_c = pages.c
_URLS = _c.url.in_(bindparam("urls", expanding=True))
_KNOWN = select(pages).where(_URLS)
_DELETE = pages.delete().where(_URLS).returning(_c.id)
_LAST_ID = select(func.coalesce(func.max(_c.id), 0))
_UPDATE = pages.update().where(_c.url == bindparam("address"))
_LIMITS = select(_c.url, _c.max_snippet, _c.expires_at).where(_URLS)


class Analysed(NamedTuple):
    page: IndexedPage
    title_terms: str
    body_terms: str


def analyse(page: IndexedPage) -> Analysed:
    """The slow part of indexing, done before the write lock is taken."""
    return Analysed(page, terms(page.title, page.language), terms(page.text, page.language))


def put(tx: Transaction, batch: list[Analysed]) -> None:
    latest = {each.page.final_url: each for each in batch}
    known = {row.url: row for row in tx.execute(_KNOWN, {"urls": list(latest)}).all()}
    last_id = tx.execute(_LAST_ID).scalar_one()
    rows, new_terms, replaced = [], [], []
    for url, (page, title_terms, body_terms) in latest.items():
        if not (old := known.get(url)):
            page_id = last_id = last_id + 1
            changed_at = min(_timestamp(page.modified_at or page.published_at) or tx.now, tx.now)
        elif (old.title, old.text, old.language) == (page.title, page.text, page.language):
            rows.append(_row(old.id, page, old.changed_at, tx.now))
            continue
        else:
            replaced.append(page_id := old.id)
            changed_at = tx.now
        new_terms.append(PageTerms(page_id, title_terms, body_terms))
        rows.append(_row(page_id, page, changed_at, tx.now))
    backend = backend_for(tx.connection)
    if replaced:
        backend.delete(tx.connection, replaced)
    tx.upsert(pages, rows)
    if new_terms:
        backend.put(tx.connection, new_terms)


def renew(tx: Transaction, batch: list[Analysed]) -> list[bool | None]:
    """Replaces the copy at each page's `url`, and says whether it differs.

    None for a page that has been taken out meanwhile: it stays out.
    """
    rows = tx.execute(_KNOWN, {"urls": [each.page.url for each in batch]}).all()
    known = {row.url: (row.title, row.text) for row in rows}
    wanted = [each for each in batch if each.page.url in known]
    remove(tx, [[page.url] for page, _, _ in wanted if page.url != page.final_url])
    put(tx, wanted)
    return [
        known[page.url] != (page.title, page.text) if page.url in known else None
        for page, _, _ in batch
    ]


def confirm(tx: Transaction, batch: list[tuple[str, Directives]]) -> None:
    """Notes a 304. Its headers can narrow what may be shown, but say nothing of the meta tags."""
    said = dict(batch)
    rows = [
        {
            "address": url,
            "verified_at": tx.now,
            "checked_at": tx.now,
            "max_snippet": _least(max_snippet, said[url].max_snippet),
            "expires_at": _least(expires_at, said[url].unavailable_after),
        }
        for url, max_snippet, expires_at in tx.execute(_LIMITS, {"urls": list(said)}).all()
    ]
    tx.execute_many(_UPDATE, rows)


def note_attempt(tx: Transaction, urls: list[str]) -> None:
    """So that pages that never answer do not stay first in line to be checked."""
    tx.execute_many(_UPDATE, [{"address": url, "checked_at": tx.now} for url in urls])


def remove(tx: Transaction, batches: list[list[str]]) -> None:
    urls = [url for batch in batches for url in batch]
    for start in range(0, len(urls), 5000):
        if ids := tx.execute(_DELETE, {"urls": urls[start : start + 5000]}).scalars().all():
            backend_for(tx.connection).delete(tx.connection, ids)


def expired(connection: Connection, now: float) -> list[str]:
    return list(connection.execute(select(_c.url).where(_c.expires_at <= now)).scalars())


def longest_unchecked(connection: Connection, most: int) -> list[str]:
    query = select(_c.url).order_by(_c.checked_at, _c.id).limit(most)
    return list(connection.execute(query).scalars())


def holds(tx: Transaction, urls: list[str]) -> list[bool]:
    known = set(tx.execute(_LIMITS, {"urls": urls}).scalars())
    return [url in known for url in urls]


def _row(page_id: int, page: IndexedPage, changed_at: float, now: float) -> dict[str, Any]:
    return {
        "id": page_id,
        "url": page.final_url,
        "site": site_of(page.final_url),
        "host": host_of(page.final_url),
        "title": page.title,
        "language": page.language,
        "published_at": page.published_at,
        "dated_at": _timestamp(page.published_at) or changed_at,
        "changed_at": changed_at,
        "fetched_at": now,
        "verified_at": now,
        "checked_at": now,
        "expires_at": _timestamp(page.unavailable_after),
        "max_snippet": page.max_snippet,
        "text": page.text,
    }


def _timestamp(stated: str | None) -> float | None:
    return moment.timestamp() if (moment := parse_date(stated)) else None


def _least(*values: float | None) -> float | None:
    return min((value for value in values if value is not None), default=None)
