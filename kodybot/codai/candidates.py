"""Which pages a search may show, by its filters and phrases."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, time
from itertools import islice

import numpy as np
from sqlalchemy import ColumnElement, Connection, LargeBinary, Text, bindparam, func, or_, select

from kodybot.codai.postings import Postings
from kodybot.codai.query import Query, Search
from kodybot.codai.scoring import Array
from kodybot.codai.terms import LANGUAGES, terms
from kodybot.storage.tables.codai import pages
from kodybot.web.urls import site_of

Condition = ColumnElement[bool]

# A filter that leaves more pages than this is cheaper to try on the best ones only.
FEW = 4000
_FIRST_TRY, _MOST_AT_ONCE = 50, 800

_c = pages.c


class Candidates:
    def __init__(
        self, connection: Connection, postings: Postings, search: Search, query: Query
    ) -> None:
        self._connection = connection
        self._conditions = list(_filters(search, query))
        self.possible: Array = np.ones(len(postings.ids), bool)
        """For each of the postings' pages. What is left here must still pass `passing`."""
        if self._conditions:
            few = _first_ids(connection, self._conditions)
            if len(few) <= FEW:
                self.possible, self._conditions = np.isin(postings.ids, few), []
        find = func.instr if connection.dialect.name == "sqlite" else _position
        for phrase in query.phrases:
            readings = [(each, postings.may_hold(each)) for each in _readings(phrase)]
            self.possible &= np.any([holders for _, holders in readings], axis=0)
            wanted = [each for each, holders in readings if holders.any()]
            values = (bindparam(None, each, LargeBinary) for each in wanted)
            self._conditions.append(or_(False, *(find(_c.terms, each) > 0 for each in values)))

    def passing(self, ids: Iterable[int]) -> Iterator[int]:
        """Keeps the order, and looks no further than the caller does."""
        if not self._conditions:
            yield from ids
            return
        left, size = iter(ids), _FIRST_TRY
        query = select(_c.id).where(_c.id.in_(bindparam("ids", expanding=True)), *self._conditions)
        while some := list(islice(left, size)):
            passed = set(self._connection.scalars(query, {"ids": some}))
            yield from (each for each in some if each in passed)
            size = min(2 * size, _MOST_AT_ONCE)


def _first_ids(connection: Connection, conditions: list[Condition]) -> Array:
    """In one row, as thousands of rows would set off the garbage collector."""
    first = select(_c.id.cast(Text)).where(*conditions).limit(FEW + 1).subquery()
    listed = connection.scalar(select(func.aggregate_strings(first.c[0], " ")))
    return np.array((listed or "").split(), np.int64)


def _readings(phrase: str) -> list[bytes]:
    return [terms(phrase, language) for language in LANGUAGES]


def _position(whole: ColumnElement[bytes], part: ColumnElement[bytes]) -> ColumnElement[int]:
    return func.pg_catalog.position(whole, part)


def _filters(search: Search, query: Query) -> Iterator[Condition]:
    for hosts in filter(None, (search.site, query.sites)):
        yield or_(*map(_on_host, hosts.split()))
    if search.language:
        yield _c.language == search.language
    if search.since:
        yield _c.dated_at >= datetime.combine(search.since, time.min, UTC).timestamp()
    if search.until:
        yield _c.dated_at <= datetime.combine(search.until, time.max, UTC).timestamp()


def _on_host(host: str) -> Condition:
    site = site_of(f"https://[{host}]/" if ":" in host else f"https://{host}/")
    if host in (site, f"www.{site}"):
        return _c.site == site
    below = _c.host.endswith(f".{host}", autoescape=True)
    return (_c.site == site) & ((_c.host == host) | below)
