"""Puts pages into the index, takes them out, and searches it."""

from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from kodybot.items.codai import LONGEST_QUOTE, QUOTE_LENGTH, IndexedPage, Result
from kodybot.search.backends import PageTerms, backend_for
from kodybot.search.quotes import quote
from kodybot.search.terms import LANGUAGES, terms
from kodybot.storage.database import Database, Transaction
from kodybot.storage.tables.codai import pages
from kodybot.times import iso
from kodybot.web.addresses import site_of

MOST_QUERY_WORDS = 100

_URLS = pages.c.url.in_(bindparam("urls", expanding=True))
_KNOWN = select(pages.c.url, pages.c.id, pages.c.title, pages.c.text, pages.c.changed_at).where(
    _URLS
)
_DELETE = pages.delete().where(_URLS).returning(pages.c.id)
_LAST_ID = select(func.coalesce(func.max(pages.c.id), 0))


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
        old = known.get(url)
        page_id = old.id if old else (last_id := last_id + 1)
        changed_at = tx.now
        if old and (old.title, old.text) == (page.title, page.text):
            changed_at = old.changed_at
        if old:
            replaced.append(page_id)
        new_terms.append(PageTerms(page_id, title_terms, body_terms))
        rows.append(
            {
                "id": page_id,
                "url": url,
                "site": site_of(url),
                "title": page.title,
                "language": page.language,
                "published_at": page.published_at,
                "changed_at": changed_at,
                "fetched_at": tx.now,
                "text": page.text,
            }
        )
    backend = backend_for(tx.connection)
    if replaced:
        backend.delete(tx.connection, replaced)
    tx.upsert(pages, rows)
    backend.put(tx.connection, new_terms)


def remove(tx: Transaction, batches: list[list[str]]) -> None:
    urls = [url for batch in batches for url in batch]
    if ids := tx.execute(_DELETE, {"urls": urls}).scalars().all():
        backend_for(tx.connection).delete(tx.connection, ids)


def search(
    database: Database, query: str, limit: int = 10, length: int = QUOTE_LENGTH
) -> list[Result]:
    """The best pages for any of the query's words, in whichever language they are."""
    query = " ".join(query.split()[:MOST_QUERY_WORDS])
    wanted = {term for language in LANGUAGES for term in terms(query, language).split()}
    if not wanted:
        return []
    with database.reading() as connection:
        ids = backend_for(connection).rank(connection, sorted(wanted), limit)
        rows = {row.id: row for row in connection.execute(select(pages).where(pages.c.id.in_(ids)))}
    return [
        Result(
            url=row.url,
            title=row.title,
            quote=quote(row.text, query, row.language, min(length, LONGEST_QUOTE)),
            published_at=row.published_at,
            fetched_at=iso(row.fetched_at),
        )
        for row in map(rows.get, ids)
        if row
    ]
