"""Puts pages into the index, and takes them out.

Each write locks only the rows of its own pages. A page that changes gets a new id, so whatever
else names the old one no longer leads anywhere.
"""

from datetime import UTC
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from struct import Struct
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, select

from kodybot.codai.items import IndexedPage
from kodybot.codai.passages import blocks
from kodybot.codai.terms import PACKED, terms_of_each
from kodybot.storage.database import Database
from kodybot.storage.padding import padder
from kodybot.storage.tables.codai import pages, vectors
from kodybot.storage.transaction import Transaction
from kodybot.utils.parts import in_parts
from kodybot.web.dates import parse_date
from kodybot.web.directives import Directives
from kodybot.web.urls import host_of, site_of

_c = pages.c
_URLS = _c.url.in_(bindparam("urls", expanding=True))
# In one order, so that two such statements do not wait for each other.
_LOCKED = select(_c.url).where(_URLS).order_by(_c.url).with_for_update().correlate(None)
_KNOWN = _LOCKED.add_columns(_c.id, _c.title, _c.text, _c.language, _c.changed_at)
_DELETE = pages.delete().where(_c.url.in_(_LOCKED)).returning(_c.id)
_DELETE_VECTORS = vectors.delete().where(vectors.c.page.in_(bindparam("ids", expanding=True)))
_UPDATE = pages.update().where(_c.url == bindparam("address"))
_LIMITS = _LOCKED.add_columns(_c.max_snippet, _c.expires_at)
_HELD = select(_c.url).where(_URLS)
_UNANALYSED = select(_c.id, _c.title, _c.text, _c.language).where(_c.terms.is_(None)).limit(500)
_ANALYSED = pages.update().where(
    # One that a crawl is writing is left for the next round, as waiting for it could deadlock.
    _c.id.in_(select(_c.id).filter_by(id=bindparam("page")).with_for_update(skip_locked=True)),
    _c.terms.is_(None),
)
_BLOCK = Struct("<3I")


class Analysis(NamedTuple):
    blocks: bytes
    """For each: where it starts in the text, where in the terms, and whether it is a heading."""
    terms: bytes
    """The title's, and then the text's."""


class Analysed(NamedTuple):
    page: IndexedPage
    analysis: Analysis


def analyse(page: IndexedPage) -> Analysed:
    """The slow part of indexing, done outside the transaction."""
    return Analysed(page, _analysis(page.title, page.text, page.language))


def put(tx: Transaction, batch: list[Analysed]) -> None:
    latest = {each.page.final_url: each for each in batch}
    known = {row.url: row for row in tx.execute(_KNOWN, {"urls": list(latest)}).all()}
    same, changed, replaced, pad = [], [], [], padder(tx.connection)
    for url, (page, analysis) in sorted(latest.items()):
        if not (old := known.get(url)):
            changed_at = min(_timestamp(page.modified_at or page.published_at) or tx.now, tx.now)
        elif (old.title, old.text, old.language) == (page.title, page.text, page.language):
            same.append(dict(_dates(page, old.changed_at, tx.now), address=url))
            continue
        else:
            replaced.append(old.id)
            changed_at = tx.now
        content = dict(title=page.title, text=page.text, **analysis._asdict())
        place = dict(url=url, site=site_of(url), host=host_of(url), language=page.language)
        dates = _dates(page, changed_at, tx.now)
        changed.append(dict(place, **dates, **content, padding=pad(*content.values())))
    tx.execute_many(_UPDATE, same)
    if replaced:
        tx.execute(_DELETE_VECTORS, {"ids": replaced})
    if changed:
        stored = tx.execute(_replacing(tx.connection.dialect.name), changed).all()
        _add_postings(tx, {number: latest[url].analysis for number, url in stored})


def renew(tx: Transaction, batch: list[Analysed]) -> list[bool | None]:
    """Replaces the copy at each page's `url`, and says whether it differs.

    None for a page that has been taken out meanwhile: it stays out.
    """
    rows = tx.execute(_KNOWN, {"urls": [each.page.url for each in batch]}).all()
    known = {row.url: (row.title, row.text) for row in rows}
    wanted = [each for each in batch if each.page.url in known]
    remove(tx, [[page.url] for page, _ in wanted if page.url != page.final_url])
    put(tx, wanted)
    return [
        known[page.url] != (page.title, page.text) if page.url in known else None
        for page, _ in batch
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
    tx.execute(pages.update().where(_c.url.in_(_LOCKED)).values(checked_at=tx.now), {"urls": urls})


def remove(tx: Transaction, batches: list[list[str]]) -> None:
    urls = [url for batch in batches for url in batch]
    for some in in_parts(urls, 5000):
        delete(tx, some)


def delete(tx: Transaction, urls: list[str]) -> list[int]:
    """Returns the ids that the pages had. Their postings stay for `segments` to take out."""
    if ids := list(tx.execute(_DELETE, {"urls": urls}).scalars()):
        tx.execute(_DELETE_VECTORS, {"ids": ids})
    return ids


def catch_up(database: Database) -> None:
    """Analyses the pages that an earlier release stored. It may be killed, or run side by side."""
    while True:
        with database.reading() as connection:
            rows = connection.execute(_UNANALYSED).all()
        if not rows:
            return
        analysed = [(row, _analysis(row.title, row.text, row.language)) for row in rows]
        with database.writing() as tx:
            pad, done = padder(tx.connection), {}
            for row, analysis in analysed:
                values = dict(analysis._asdict(), padding=pad(row.title, row.text, *analysis))
                if tx.execute(_ANALYSED, dict(values, page=row.id)).rowcount:
                    done[row.id] = analysis
            _add_postings(tx, done)


def has_pages(database: Database) -> bool:
    with database.reading() as connection:
        return connection.scalar(select(_c.id).limit(1)) is not None


def expired(connection: Connection, now: float) -> list[str]:
    return list(connection.execute(select(_c.url).where(_c.expires_at <= now)).scalars())


def longest_unchecked(connection: Connection, most: int) -> list[str]:
    query = select(_c.url).order_by(_c.checked_at, _c.id).limit(most)
    return list(connection.execute(query).scalars())


def holds(tx: Transaction, urls: list[str]) -> list[bool]:
    known = set(tx.execute(_HELD, {"urls": urls}).scalars())
    return [url in known for url in urls]


def _analysis(title: str, text: str, language: str) -> Analysis:
    starts, are_headings = blocks(text)
    parts = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    found = terms_of_each([title, *parts], language)
    offsets = accumulate([len(each) // PACKED.size for each in found])
    return Analysis(b"".join(map(_BLOCK.pack, starts, offsets, are_headings)), b"".join(found))


def _add_postings(tx: Transaction, analyses: dict[int, Analysis]) -> None:
    # Every task imports this module, and few need numpy.
    from kodybot.codai import segments

    segments.add(tx, [(page, *analysis) for page, analysis in sorted(analyses.items())])


@cache
def _replacing(dialect: str) -> Executable:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(pages)
    replace = insert.on_conflict_do_update(index_elements=[_c.url], set_=dict(insert.excluded))
    statement: Executable = replace.returning(_c.id, _c.url)
    return statement


def _dates(page: IndexedPage, changed_at: float, now: float) -> dict[str, Any]:
    published = parse_date(page.published_at)
    return {
        "published_at": page.published_at,
        # A result shows the day that the page states, whatever day that was in UTC.
        "dated_at": published.replace(tzinfo=UTC).timestamp() if published else changed_at,
        "changed_at": changed_at,
        "fetched_at": now,
        "verified_at": now,
        "checked_at": now,
        "expires_at": _timestamp(page.unavailable_after),
        "max_snippet": page.max_snippet,
    }


def _timestamp(stated: str | None) -> float | None:
    return moment.timestamp() if (moment := parse_date(stated)) else None


def _least(*values: float | None) -> float | None:
    return min((value for value in values if value is not None), default=None)
