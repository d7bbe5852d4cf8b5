"""Searches the index: ranks pages, drops repeats, and picks a quote from each."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from itertools import accumulate, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, bindparam, or_, select

from kodybot.codai.backends import Ranking, backend_for
from kodybot.codai.items import Result
from kodybot.codai.query import Query, Search
from kodybot.codai.quotes import quote
from kodybot.codai.terms import LANGUAGES, terms
from kodybot.storage.database import Database
from kodybot.storage.tables.codai import pages
from kodybot.utils.times import iso
from kodybot.web.urls import site_of

# Scoring is what a search costs, so the rarest words pick about this many pages to score.
CANDIDATES = 10_000
# So many further pages get the chance to move up by holding the query word for word.
_RUNNERS_UP = 10
_MOST_RANKED = 20_000
# Pages that share less than this, such as "Loading…", may be about different things.
_TELLING_TEXT = 100
_ONE_IN = select(pages.c.id).where(pages.c.language == bindparam("language")).limit(1)


class Hit(NamedTuple):
    result: Result
    verified_at: float


def find(database: Database, search: Search) -> list[Hit]:
    query = Query.parse(search.query)
    with database.reading() as connection:
        ranked = _distinct(_ranked(connection, query, search), database.now())
        best = list(islice(_matching(ranked, query), search.limit + _RUNNERS_UP))
    best.sort(key=lambda match: not match[1])
    return [
        Hit(_result(row, query, search.length), row.verified_at) for row, _ in best[: search.limit]
    ]


def _languages_in(connection: Connection) -> list[str]:
    """English always, as its stemmer also serves the languages that have none."""
    used = (each for each in LANGUAGES if connection.scalar(_ONE_IN, {"language": each}))
    return list({"en", *used})


def _ranked(connection: Connection, query: Query, search: Search) -> Iterator[Row[Any]]:
    """Best first. It looks further only if the caller wants more than the first try gave."""
    backend = backend_for(connection)
    stems = query.stems([search.language] if search.language else _languages_in(connection))
    every = {term for word in stems for term in word}
    counts = {term: backend.count(connection, term, 3 * CANDIDATES) for term in every}
    # By word, not by term: a common word may have a rare stem in another language.
    words = sorted((sum(map(counts.__getitem__, word)), word) for word in stems)
    words = [(count, list(filter(counts.get, word))) for count, word in words if count]
    affordable = sum(total <= CANDIDATES for total in accumulate(count for count, _ in words))
    leaders = len(words) if query.phrases else max(1, affordable)
    known = sorted(filter(counts.get, every))
    limit, among = 3 * (search.limit + _RUNNERS_UP), _among(search)
    given: set[int] = set()
    while known and limit <= _MOST_RANKED:
        leading = sorted({term for _, word in words[:leaders] for term in word})
        ids = backend.rank(connection, Ranking(known, leading, query.phrases, among, limit))
        new = [each for each in ids if each not in given]
        given.update(new)
        for start in range(0, len(new), 20):
            some = new[start : start + 20]
            found = connection.execute(select(pages).where(pages.c.id.in_(some)))
            yield from filter(None, map({row.id: row for row in found}.get, some))
        if len(ids) == limit:
            limit *= 10
        elif leading != known and len(ids) < search.limit:
            leaders *= 2
        else:
            return


def _among(search: Search) -> Select[Any] | None:
    c, conditions = pages.c, []
    if search.site:
        conditions.append(or_(*map(_on_host, search.site.split())))
    if search.language:
        conditions.append(c.language == search.language)
    if search.since:
        conditions.append(c.dated_at >= _moment(search.since, time.min))
    if search.until:
        conditions.append(c.dated_at <= _moment(search.until, time.max))
    return select(c.id).where(*conditions) if conditions else None


def _on_host(host: str) -> Any:
    site = site_of(f"https://[{host}]/" if ":" in host else f"https://{host}/")
    if host in (site, f"www.{site}"):
        return pages.c.site == site
    below = pages.c.host.endswith(f".{host}", autoescape=True)
    return (pages.c.site == site) & ((pages.c.host == host) | below)


def _moment(day: date, at: time) -> float:
    return datetime.combine(day, at, UTC).timestamp()


def _distinct(rows: Iterator[Row[Any]], now: float) -> Iterator[Row[Any]]:
    """Only within a site: across sites, a copy could push out the original."""
    seen = set()
    for row in rows:
        key = (row.site, row.text if len(row.text) >= _TELLING_TEXT else row.url)
        if key not in seen and (row.expires_at is None or row.expires_at > now):
            seen.add(key)
            yield row


def _matching(rows: Iterator[Row[Any]], query: Query) -> Iterator[tuple[Row[Any], bool]]:
    """Each page with whether it holds the query word for word.

    One that matched only by another language's stem is left out: "mother" is "moth" in Danish.
    """
    for row in rows:
        held = terms(f"{row.title} {row.text}", row.language).split()
        if not set(terms(query.words, row.language).split()).isdisjoint(held):
            yield (
                row,
                f" {' '.join(terms(query.text, row.language).split())} " in f" {' '.join(held)} ",
            )


def _result(row: Row[Any], query: Query, length: int) -> Result:
    if row.max_snippet is not None:
        length = min(length, row.max_snippet)
    return Result(
        url=row.url,
        title=row.title,
        quote=quote(row.text, query, row.language, length),
        language=row.language,
        published_at=row.published_at,
        changed_at=iso(row.changed_at),
        fetched_at=iso(row.fetched_at),
        verified_at=iso(row.verified_at),
    )
