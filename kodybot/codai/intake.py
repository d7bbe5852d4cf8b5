"""Lets new addresses into the frontier, as far as each site's budget goes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from kodybot.storage.batcher import about
from kodybot.storage.tables.codai import frontier, frontier_sizes
from kodybot.storage.transaction import Transaction
from kodybot.utils.parts import in_parts
from kodybot.web.canonical import spellings, standard_spelling
from kodybot.web.dates import parse_date

# Filters multiply without end, so addresses with a query may fill only part of a large budget.
_QUERY_SHARE, _QUERIES_AT_LEAST = 0.2, 1000
_AT_ONCE = 5000

_c = frontier.c
_KNOWN = select(_c.url, _c.visited_at).where(_c.url.in_(bindparam("urls", expanding=True)))
_SIZES = select(frontier_sizes).where(frontier_sizes.c.site.in_(bindparam("sites", expanding=True)))
_MAKE_DUE = frontier.update().where(_c.url == bindparam("address")).values(due_at=_c.visited_at)


class Found(NamedTuple):
    site: str
    urls: Collection[str]
    """A mapping also gives each address's `lastmod`."""
    budget: int | None = None
    depth: int = 0
    are_sitemaps: bool = False
    any_spelling: bool = False
    """Whether one that is known by another spelling is known. A redirect's target is not."""


def frontier_of(*sites: str) -> list[str]:
    """The names to lock for these sites' addresses, budgets and origins."""
    return [f"frontier {site}" for site in sites]


@about(lambda lot: frontier_of(lot[0]))
def add(tx: Transaction, batch: Sequence[Found | tuple[str, list[str]]]) -> list[str | None]:
    """Adds the addresses that are new. Returns the first of each lot that found no room."""
    lots = _as_first_spelled(tx, [Found(*each) for each in batch])
    if not (urls := [url for lot in lots for url in lot.urls]):
        return [None] * len(lots)
    visited = _visited(tx, urls)
    sites = list({lot.site for lot in lots if not all(url in visited for url in lot.urls)})
    sizes = {site: {"site": site, "addresses": 0, "with_query": 0} for site in sites}
    for some in in_parts(sites, _AT_ONCE):
        found = tx.execute(_SIZES, {"sites": some})
        sizes.update({row.site: row._asdict() for row in found})

    rows: list[dict[str, Any]] = []
    refused: list[str | None] = []
    for lot in lots:
        refused.append(None)
        for url in lot.urls:
            if url in visited:
                continue
            # The fewer parameters, the sooner: filtered lists come after the pages themselves.
            parameters = "?" in url and not lot.are_sitemaps and 1 + url.count("&")
            if _take_room(sizes[lot.site], bool(parameters), lot.budget):
                visited[url] = None
                rows.append(_row(url, lot, float(parameters)))
            else:
                refused[-1] = refused[-1] or url
        if isinstance(lot.urls, Mapping):
            _hasten(tx, lot.urls, visited)
    tx.insert_new(frontier, rows)
    tx.upsert(frontier_sizes, list(sizes.values()))
    return refused


def _visited(tx: Transaction, urls: list[str]) -> dict[str, float | None]:
    """Those that are known, and when each was visited."""
    visited: dict[str, float | None] = {}
    for some in in_parts(urls, _AT_ONCE):
        visited.update(tx.execute(_KNOWN, {"urls": some}).all())
    return visited


def _as_first_spelled(tx: Transaction, lots: list[Found]) -> list[Found]:
    """An address is asked for as the site first wrote it, since some servers mind the spelling."""
    others = [
        [each for url in lot.urls for each in spellings(url)] if lot.any_spelling else []
        for lot in lots
    ]
    known = _visited(tx, [url for some in others for url in some])
    spelled = {standard_spelling(url): url for url in known}
    return [
        _respelled(lot, spelled) if some else lot for lot, some in zip(lots, others, strict=True)
    ]


def _respelled(lot: Found, spelled: dict[str, str]) -> Found:
    first = {url: spelled.setdefault(standard_spelling(url), url) for url in lot.urls}
    if isinstance(lot.urls, Mapping):
        return lot._replace(urls={first[url]: lastmod for url, lastmod in lot.urls.items()})
    return lot._replace(urls=list(first.values()))


def _take_room(size: dict[str, Any], has_query: bool, budget: int | None) -> bool:
    if budget:
        for_queries = max(budget * _QUERY_SHARE, _QUERIES_AT_LEAST)
        if size["addresses"] >= budget or (has_query and size["with_query"] >= for_queries):
            return False
    size["addresses"] += 1
    size["with_query"] += has_query
    return True


def _row(url: str, lot: Found, due_at: float) -> dict[str, Any]:
    return {
        "url": url,
        "site": lot.site,
        "is_sitemap": lot.are_sitemaps,
        "depth": lot.depth,
        "due_at": due_at,
        "failures": 0,
    }


def _hasten(
    tx: Transaction, lastmods: Mapping[str, str | None], visited: dict[str, float | None]
) -> None:
    """A page that its sitemap says has changed since our visit is due."""
    changed = [
        {"address": url}
        for url, lastmod in lastmods.items()
        if (last := visited.get(url)) and (said := parse_date(lastmod)) and said.timestamp() > last
    ]
    tx.execute_many(_MAKE_DUE, changed)
