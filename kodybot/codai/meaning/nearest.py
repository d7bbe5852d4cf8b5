"""Finds the passages that are nearest to a query in meaning.

The vectors live in the database, with their pages. Each process that searches keeps their signs in
a FAISS index, 48 bytes a passage, so that neither database needs an extension.
"""

from threading import Lock
from weakref import WeakKeyDictionary

import faiss
import numpy as np
from sqlalchemy import Connection, Engine, bindparam, select

from kodybot.codai.meaning.model import Model, unit
from kodybot.codai.query import Query
from kodybot.codai.scoring import Array
from kodybot.storage.bulk import by_keys
from kodybot.storage.tables.codai import vectors
from kodybot.utils.parts import in_parts

_PASSAGES, _PAGES = 1000, 200
# On PostgreSQL a row may be committed after some with higher numbers.
_LATE = 100
_ROWS_AT_ONCE = 5000

_c = vectors.c
_SINCE = select(_c.id).where(_c.id > bindparam("after")).order_by(_c.id)


class _Signs:
    def __init__(self, model: str, size: int) -> None:
        self.model, self._size = model, size
        self._lock = Lock()
        self._clear()

    def nearest(self, connection: Connection, query: Array, among: Array | None) -> Array:
        """The page of each of the nearest passages, nearest first."""
        with self._lock:
            self._read_new(connection)
            options = faiss.SearchParameters()
            if among is not None:
                allowed = np.isin(self._pages, among).repeat(self._passages)
                bitmap = np.packbits(allowed, bitorder="little")
                options.sel = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
            _, [found] = self._index.search(np.packbits(query > 0)[None], _PASSAGES, params=options)
            found = found[found >= 0]
            codes = np.array([self._index.reconstruct(each) for each in found.tolist()], np.uint8)
            signs = np.unpackbits(codes.reshape(-1, self._size), axis=1, count=len(query))
            # The query's own values order them better than its signs did.
            found = found[np.argsort(-(signs @ query), kind="stable")]
            pages: Array = self._pages[np.cumsum(self._passages).searchsorted(found, "right")]
            return pages

    def _clear(self) -> None:
        self._index = faiss.IndexBinaryFlat(8 * self._size)
        self._pages = self._passages = np.empty(0, int)
        self._recent: list[int] = []
        self._at_first = 0

    def _read_new(self, connection: Connection) -> None:
        # What has been deleted stays here until then, and leads to no page.
        if len(self._pages) > 2 * self._at_first + _ROWS_AT_ONCE:
            self._clear()
        after = max(self._recent, default=0) - _LATE
        new = sorted({*connection.scalars(_SINCE, {"after": after})}.difference(self._recent))
        for some in in_parts(new, _ROWS_AT_ONCE):
            rows = by_keys(connection, [_c.id, _c.model, _c.page, _c.bits], some)
            if own := [(page, bits) for _, model, page, bits in rows if model == self.model]:
                pages, bits = zip(*own, strict=True)
                self._index.add(np.frombuffer(b"".join(bits), np.uint8).reshape(-1, self._size))
                self._pages = np.append(self._pages, pages)
                self._passages = np.append(self._passages, [len(b) // self._size for b in bits])
            self._recent = sorted([*self._recent, *some])[-_LATE:]
        self._at_first = self._at_first or len(self._pages)


_cached: WeakKeyDictionary[Engine, _Signs] = WeakKeyDictionary()


class Nearest:
    """Serves one search."""

    def __init__(
        self, connection: Connection, model: Model, query: Query, has_known_word: bool
    ) -> None:
        self._connection, self._model = connection, model.id
        self._query, self.floor = model.ask(query.text)
        self.floor += 0 if has_known_word else model.doubt(" ".join(query.weights))

    def pages(self, among: Array | None) -> list[int]:
        """The ids of the nearest pages, nearest first."""
        engine, fresh = self._connection.engine, _Signs(self._model, -(-len(self._query) // 8))
        if (signs := _cached.setdefault(engine, fresh)).model != self._model:
            signs = _cached[engine] = fresh
        found = signs.nearest(self._connection, self._query, among)
        return list(dict.fromkeys(found.tolist()))[:_PAGES]

    def likeness(self, pages: list[int]) -> dict[int, Array]:
        """For each page that has vectors, each passage's cosine to the query."""
        rows = by_keys(self._connection, [_c.page, _c.model, _c.data], pages)
        shape = (-1, len(self._query))
        return {
            page: unit(np.frombuffer(data, np.int8).reshape(shape).astype(np.float32)) @ self._query
            for page, model, data in rows
            if model == self._model
        }
