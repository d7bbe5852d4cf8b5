"""Where terms are kept. Each back end only puts, deletes and ranks, both by BM25."""

import json
from collections import Counter
from typing import NamedTuple, Protocol

from sqlalchemy import Connection, text

TITLE_WEIGHT = 3


class PageTerms(NamedTuple):
    id: int
    title: str
    body: str


class Backend(Protocol):
    def put(self, connection: Connection, pages: list[PageTerms]) -> None: ...

    def delete(self, connection: Connection, ids: list[int]) -> None: ...

    def rank(self, connection: Connection, terms: list[str], limit: int) -> list[int]: ...


class Sqlite:
    _PUT = text("INSERT INTO page_terms (rowid, title, body) VALUES (:id, :title, :body)")
    _DELETE = text("DELETE FROM page_terms WHERE rowid = :id")
    _RANK = text(
        "SELECT rowid FROM page_terms WHERE page_terms MATCH :query "
        f"ORDER BY bm25(page_terms, {TITLE_WEIGHT}, 1), rowid LIMIT :limit"
    )

    def put(self, connection: Connection, pages: list[PageTerms]) -> None:
        connection.execute(self._PUT, [page._asdict() for page in pages])

    def delete(self, connection: Connection, ids: list[int]) -> None:
        connection.execute(self._DELETE, [{"id": each} for each in ids])

    def rank(self, connection: Connection, terms: list[str], limit: int) -> list[int]:
        # A term is letters and digits only, so inside quotes it cannot be query syntax.
        query = " OR ".join(f'"{term}"' for term in terms)
        return list(connection.execute(self._RANK, {"query": query, "limit": limit}).scalars())


class Postgres:
    """Each page has a JSON object from term to count. The formula and constants are FTS5's."""

    _PUT = text("INSERT INTO page_terms VALUES (:id, :length, CAST(:terms AS jsonb))")
    _DELETE = text("DELETE FROM page_terms WHERE id = ANY(:ids)")
    _RANK = text("""
        WITH whole AS (SELECT count(*) AS pages, avg(length) AS length FROM page_terms),
        hits AS (
            SELECT id, length, term, CAST(terms -> term AS float8) AS times,
                   count(*) OVER (PARTITION BY term) AS pages
            FROM unnest(CAST(:terms AS text[])) AS term JOIN page_terms ON terms ? term
        )
        SELECT id FROM hits, whole GROUP BY id
        ORDER BY sum(
            greatest(ln((whole.pages - hits.pages + 0.5) / (hits.pages + 0.5)), 1e-6)
            * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * hits.length / whole.length))
        ) DESC, id
        LIMIT :limit
    """)

    def put(self, connection: Connection, pages: list[PageTerms]) -> None:
        rows = []
        for page in pages:
            title, body = page.title.split(), page.body.split()
            counts = json.dumps(Counter(body + title * TITLE_WEIGHT))
            rows.append({"id": page.id, "length": len(title) + len(body), "terms": counts})
        connection.execute(self._PUT, rows)

    def delete(self, connection: Connection, ids: list[int]) -> None:
        connection.execute(self._DELETE, {"ids": ids})

    def rank(self, connection: Connection, terms: list[str], limit: int) -> list[int]:
        return list(connection.execute(self._RANK, {"terms": terms, "limit": limit}).scalars())


def backend_for(connection: Connection) -> Backend:
    return Sqlite() if connection.dialect.name == "sqlite" else Postgres()
