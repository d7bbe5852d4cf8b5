"""Where terms are kept. Each back end only puts, deletes, counts and ranks, both by BM25."""

import json
from collections import Counter
from typing import Any, NamedTuple, Protocol

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Integer,
    Select,
    Text,
    and_,
    cast,
    column,
    func,
    literal_column,
    or_,
    select,
    table,
    text,
    true,
)

TITLE_WEIGHT = 3


class PageTerms(NamedTuple):
    id: int
    title: str
    body: str


class Ranking(NamedTuple):
    terms: list[str]
    """What a page is scored by."""
    leading: list[str]
    """It must have one of these."""
    phrases: list[list[str]]
    """And one reading of each of these."""
    among: Select[Any] | None
    """And be one of these ids."""
    limit: int


class Backend(Protocol):
    def put(self, connection: Connection, pages: list[PageTerms]) -> None: ...

    def delete(self, connection: Connection, ids: list[int]) -> None: ...

    def count(self, connection: Connection, term: str, most: int) -> int: ...

    def rank(self, connection: Connection, ranking: Ranking) -> list[int]: ...


class Sqlite:
    _PUT = "INSERT INTO page_terms (rowid, title, body) VALUES (?, ?, ?)"
    _DELETE = text("DELETE FROM page_terms WHERE rowid = :id")
    _COUNT = "SELECT count(*) FROM (SELECT 1 FROM page_terms WHERE page_terms MATCH ? LIMIT ?)"
    _TERMS = table("page_terms", column("rowid"), column("page_terms"))

    def put(self, connection: Connection, pages: list[PageTerms]) -> None:
        connection.exec_driver_sql(self._PUT, pages)

    def delete(self, connection: Connection, ids: list[int]) -> None:
        connection.execute(self._DELETE, [{"id": each} for each in ids])

    def count(self, connection: Connection, term: str, most: int) -> int:
        return int(connection.exec_driver_sql(self._COUNT, (_any_of([term]), most)).scalar_one())

    def rank(self, connection: Connection, ranking: Ranking) -> list[int]:
        # Without the plus, SQLite would run the whole match once for each id.
        query, rowid = self._matching(_any_of(ranking.terms)), literal_column("+rowid", Integer)
        needed = [*ranking.phrases, *[ranking.leading] * (ranking.leading != ranking.terms)]
        if needed:
            matching = self._matching(" AND ".join(map(_any_of, needed)))
            query = query.where(rowid.in_(matching.correlate(None)))
        if ranking.among is not None:
            query = query.where(rowid.in_(ranking.among))
        order = text(f"bm25(page_terms, {TITLE_WEIGHT}, 1), rowid")
        return list(connection.execute(query.order_by(order).limit(ranking.limit)).scalars())

    def _matching(self, expression: str) -> Select[Any]:
        return select(self._TERMS.c.rowid).where(self._TERMS.c.page_terms.match(expression))


def _any_of(phrases: list[str]) -> str:
    # A term is letters and digits only, so inside quotes it cannot be query syntax.
    return "(" + " OR ".join(f'"{phrase}"' for phrase in phrases) + ")"


class Postgres:
    """Each page has its terms in order, and a JSON object from term to count.

    The formula and constants are FTS5's. One of these serves one search.
    """

    _PUT = text("INSERT INTO page_terms VALUES (:id, :length, CAST(:terms AS jsonb), :sequence)")
    _DELETE = text("DELETE FROM page_terms WHERE id = ANY(:ids)")
    # The planner does not know that reading a row's terms costs far more than the index does.
    _BY_INDEX = text(
        "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"
    )
    _WORDS = literal_column("string_to_array(sequence, ' ')", ARRAY(Text))
    _WHOLE = text("SELECT count(*), CAST(avg(length) AS float8) FROM page_terms")
    _TERMS = table("page_terms", *map(column, ("id", "length", "terms", "sequence")))
    _SCORE = """(
        SELECT sum(
            greatest(ln((:pages - holders + 0.5) / (holders + 0.5)), 1e-6)
            * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * length / :length))
        )
        FROM unnest(CAST(:terms AS text[]), CAST(:holders AS float8[])) AS asked(term, holders),
             CAST(whole -> term AS float8) AS times
    ) DESC, id"""

    def __init__(self) -> None:
        self._holders: dict[str, int] = {}

    def put(self, connection: Connection, pages: list[PageTerms]) -> None:
        rows = []
        for page in pages:
            title, body = page.title.split(), page.body.split()
            rows.append(
                {
                    "id": page.id,
                    "length": len(title) + len(body),
                    "terms": json.dumps(Counter(body + title * TITLE_WEIGHT)),
                    "sequence": " ".join(("", *title, "|", *body, "")),
                }
            )
        connection.execute(self._PUT, rows)

    def delete(self, connection: Connection, ids: list[int]) -> None:
        connection.execute(self._DELETE, {"ids": ids})

    def count(self, connection: Connection, term: str, most: int) -> int:
        if not self._holders:
            connection.execute(self._BY_INDEX)
        if term not in self._holders:
            query = select(func.count()).select_from(self._TERMS).where(self._has(term))
            self._holders[term] = connection.execute(query).scalar_one()
        return min(self._holders[term], most)

    def rank(self, connection: Connection, ranking: Ranking) -> list[int]:
        pages, length = connection.execute(self._WHOLE).one()
        holders = [self.count(connection, term, pages) for term in ranking.terms]
        c = self._TERMS.c
        # Joining it to nothing unpacks a page's terms once, not once for each term asked for.
        found = select(c.id, c.length, c.terms.op("||")(text("'{}'")).label("whole")).where(
            or_(*map(self._has, ranking.leading)),
            *(or_(*map(self._has, readings)) for readings in ranking.phrases),
            true() if ranking.among is None else c.id.in_(ranking.among),
        )
        score = text(self._SCORE).bindparams(
            pages=pages, length=length or 1, terms=ranking.terms, holders=holders
        )
        query = select(found.offset(0).subquery().c.id).order_by(score).limit(ranking.limit)
        return list(connection.execute(query).scalars())

    def _has(self, phrase: str) -> ColumnElement[bool]:
        c, words = self._TERMS.c, phrase.split()
        in_order = func.strpos(c.sequence, f" {phrase} ") > 0 if len(words) > 1 else true()
        return and_(self._WORDS.bool_op("@>")(cast(words, ARRAY(Text))), in_order)


def backend_for(connection: Connection) -> Backend:
    return Sqlite() if connection.dialect.name == "sqlite" else Postgres()
