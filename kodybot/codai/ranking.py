"""Searches the index: finds likely pages, ranks them by their passages, and quotes each."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from kodybot.codai import index, meaning
from kodybot.codai.candidates import Candidates
from kodybot.codai.items import Result
from kodybot.codai.postings import Postings
from kodybot.codai.query import Query, Search
from kodybot.codai.quotes import Lead, Quoter, Wanted
from kodybot.codai.scoring import BLOCK, WORD, Array, Words, rarity, score, with_meaning
from kodybot.codai.terms import LANGUAGES, term, terms
from kodybot.config import Config
from kodybot.storage.bulk import by_keys, snapshot
from kodybot.storage.database import Database
from kodybot.storage.tables.codai import pages, vectors
from kodybot.utils.times import iso

if TYPE_CHECKING:
    from kodybot.codai.meaning.model import Model

# So many pages at a time are ranked by their passages. It is the same for every limit and offset,
# so that pages of results fit together.
_WINDOW = 40
# Pages with a phrase are dearer to find, and all good.
_WINDOW_FOR_PHRASES = 12
# Pages that share fewer terms than this, such as "Loading…", may be about different things.
_TELLING = 15
_LEADS, _GOOD_LEAD = 4, 0.6
_STATE = select(select(pages.c.id).filter_by(terms=None).exists(), select(vectors.c.id).exists())


class Hit(NamedTuple):
    result: Result
    verified_at: float


class _Page(NamedTuple):
    id: int
    site: str
    language: str
    expires_at: float | None
    blocks: bytes
    terms: bytes


class _Shown(NamedTuple):
    id: int
    url: str
    title: str
    text: str
    published_at: str | None
    changed_at: float
    fetched_at: float
    verified_at: float
    max_snippet: int | None


class _Match(NamedTuple):
    page: _Page
    passages: Array
    """A score for each."""


def find(database: Database, search: Search, config: Config | None = None) -> list[Hit]:
    """With the configuration, which names the model, it also goes by meaning."""
    query = Query.parse(search.query)
    with database.reading() as connection:
        is_behind, has_vectors = connection.execute(_STATE).one()
    if is_behind:
        index.catch_up(database)
    model = meaning.model_for_search(config) if config and has_vectors else None
    with snapshot(database) as connection:
        ranking = _Ranking(connection, search, query, model)
        ranked = _distinct(ranking.matches(), database.now())
        best = list(islice(ranked, search.offset, search.offset + search.limit))
        shown = {row.id: row for row in _read(connection, _Shown, [each.page.id for each in best])}
    return [_hit(each, shown[each.page.id], ranking.words, query, search.length) for each in best]


class _Ranking:
    def __init__(
        self, connection: Connection, search: Search, query: Query, model: "Model | None"
    ) -> None:
        self._connection, self._query = connection, query
        self._postings = Postings(connection)
        self._candidates = Candidates(connection, self._postings, search, query)
        self.words = _known_words(self._postings, query)
        self._nearest = None
        if model and query.weights:
            from kodybot.codai.meaning.nearest import Nearest

            self._nearest = Nearest(connection, model, query, bool(self.words.numbers))

    def matches(self) -> Iterator[_Match]:
        """Best first. It reads no more pages than the caller takes."""
        ids, possible = self._postings.ids, self._candidates.possible
        scores = self._postings.scores(self.words.by_term())
        # `site:` alone lists the site.
        scores += bool(self._query.sites and not self._query.weights)
        likely: list[Iterable[int]] = [_best_first(ids, scores * possible)]
        if self._nearest:
            likely.append(self._nearest.pages(None if possible.all() else ids[possible]))
        passing, seen = list(map(self._candidates.passing, likely)), set[int]()
        size = _WINDOW_FOR_PHRASES if self._query.phrases else _WINDOW
        while window := {page for each in passing for page in islice(each, size)}:
            if found := _read(self._connection, _Page, sorted(window - seen)):
                yield from self._by_passages(found)
            seen |= window

    def _by_passages(self, found: list[_Page]) -> Iterator[_Match]:
        """Those that hold the query word for word go first."""
        scores = score(self.words, [(page.blocks, page.terms) for page in found])
        if self._nearest:
            likeness = self._nearest.likeness([page.id for page in found])
            cosines = [likeness.get(page.id) for page in found]
            scores = with_meaning(scores, cosines, self._nearest.floor)
        whole = {each: terms(self._query.text, each) for each in {page.language for page in found}}
        keyed = [
            (
                _stems(whole[page.language]) not in _stems(page.terms),
                -each.total,
                page.id,
                _Match(page, each.passages),
            )
            for page, each in zip(found, scores, strict=True)
            if each.total or not self._query.weights
        ]
        return (each[-1] for each in sorted(keyed))


def _known_words(postings: Postings, query: Query) -> Words:
    """Their weights are shares of the whole query's, so a match of a small part counts little."""
    in_english = {word: query.in_english(word) for word in query.weights}
    counts, size = postings.counts(query.terms.union(*in_english.values())), len(postings.ids)
    numbers: dict[int, int] = {}
    weights: list[float] = []
    unknown = 0.0
    for word, weight in query.weights.items():
        likeliest = [each for each in in_english[word] if each in counts][:1]
        readings = counts.keys() & {*likeliest, *(term(word, each) for each in LANGUAGES)}
        if not readings:
            unknown += weight * rarity(1, size)
        elif new := readings - numbers.keys():
            numbers |= dict.fromkeys(sorted(new), len(weights))
            weights.append(weight * rarity(sum(counts[each] for each in new), size))
    return Words(numbers, np.array(weights) / (sum(weights) + unknown or 1))


def _best_first(ids: Array, scores: Array) -> Iterator[int]:
    places = np.flatnonzero(scores)
    # The bits of a positive float sort as the float does, and plain sorting is the fastest kind.
    keys = (~scores[places].view(np.uint32)).astype(np.int64) << 31 | places
    keys.sort()
    return map(int, ids[keys & (1 << 31) - 1])


def _distinct(matches: Iterator[_Match], now: float) -> Iterator[_Match]:
    """Only within a site: across sites, a copy could push out the original."""
    seen = set()
    for match in matches:
        page = match.page
        text = np.frombuffer(page.terms, WORD)[np.frombuffer(page.blocks, BLOCK)["term"][0] :]
        key = (page.site, hash(text.tobytes())) if len(text) >= _TELLING else page.id
        if key not in seen and (page.expires_at is None or page.expires_at > now):
            seen.add(key)
            yield match


def _stems(packed: bytes) -> bytes:
    return np.frombuffer(packed, WORD)["term"].tobytes()


def _read(connection: Connection, kind: Any, ids: list[int]) -> list[Any]:
    return [kind(*row) for row in by_keys(connection, [pages.c[n] for n in kind._fields], ids)]


def _hit(match: _Match, row: _Shown, known: Words, query: Query, length: int) -> Hit:
    if row.max_snippet is not None:
        length = min(length, row.max_snippet)
    language = match.page.language
    phrases = [terms(each, language) for each in (query.text, *query.phrases) if " " in each]
    quoter = Quoter(row.title, row.text, language, length, Wanted(known.by_term(), phrases))
    result = Result(
        url=row.url,
        title=row.title,
        quote=quoter.quote(list(_leads(match, row.text))),
        language=language,
        published_at=row.published_at,
        changed_at=iso(row.changed_at),
        fetched_at=iso(row.fetched_at),
        verified_at=iso(row.verified_at),
    )
    return Hit(result, row.verified_at)


def _leads(match: _Match, text: str) -> Iterator[Lead]:
    """The page's best passages, each from its heading if that is just before it."""
    blocks, scores = np.frombuffer(match.page.blocks, BLOCK), match.passages
    edges, headings = [*blocks["start"].tolist(), len(text)], np.flatnonzero(blocks["is_heading"])
    places = np.flatnonzero(blocks["is_heading"] == 0).tolist()
    for best in np.argsort(-scores, kind="stable")[:_LEADS].tolist():
        if scores[best] >= _GOOD_LEAD * scores.max():
            n = places[best]
            above = headings[headings < n][-1:].tolist()
            heading = "".join(text[edges[each] : edges[each + 1]] for each in above)
            yield Lead(edges[n - (above == [n - 1])], edges[n + 1], heading, float(scores[best]))
