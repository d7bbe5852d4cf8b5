"""How well a page and each of its passages match a query's words, by BM25, and its meaning.

A page scores as its best passage, read with its heading and the title, plus the page as a whole.
The first finds the answer in a long page; the second tells a page on the subject from a mention.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TERM = np.dtype("<u4")
WORD = np.dtype([("term", TERM), ("form", "<u2")])
BLOCK = np.dtype([("start", "<u4"), ("term", "<u4"), ("is_heading", "<u4")])

# Usual lengths, in terms. Being fixed, they let a posting hold a finished score.
_PAGE, _PASSAGE = 1000, 85
_TITLE_IN_PAGE, _TITLE_IN_PASSAGE = 3, 2
# For two words that are neighbours in the query, and at most so far apart in a passage.
_CLOSE, _APART = 0.2, 3
# What a cosine counts in a page's best passage and in its three nearest. Within a page, the words
# tell passages apart less well than they tell pages apart.
_IN_BEST, _IN_NEAREST, _WITHIN_PAGE = 1.2, 0.4, 3


class Words(NamedTuple):
    """The words of a query that the index knows."""

    numbers: dict[int, int]
    """From a term to its word, which has one for each language."""
    weights: Array

    def by_term(self) -> dict[int, float]:
        return {term: float(self.weights[number]) for term, number in self.numbers.items()}


class Scores(NamedTuple):
    total: float
    passages: Array


def rarity(holders: int, pages: int) -> float:
    return float(np.log1p((max(0, pages - holders) + 0.5) / (holders + 0.5)))


def impact(in_text: Array, in_title: Array, length: Array) -> Array:
    """What a term's counts in a page are worth, from 0 to 1."""
    count = in_text / (0.4 + 0.6 / _PAGE * length) + _TITLE_IN_PAGE * in_title
    worth: Array = count / (count + 1.5)
    return worth


def score(words: Words, pages: Sequence[tuple[bytes, bytes]]) -> list[Scores]:
    """Takes each page's blocks and terms, and works on them all at once."""
    terms = np.frombuffer(b"".join(terms for _, terms in pages), WORD)["term"]
    blocks = np.frombuffer(b"".join(blocks for blocks, _ in pages), BLOCK)
    lengths = np.array([len(terms) // WORD.itemsize for _, terms in pages])
    sizes = np.array([len(blocks) // BLOCK.itemsize for blocks, _ in pages])
    page_starts, first_blocks = np.cumsum(lengths) - lengths, np.cumsum(sizes) - sizes
    page_of = np.arange(len(pages)).repeat(sizes)
    starts = blocks["term"] + page_starts[page_of]
    ends = np.minimum(np.append(starts[1:], len(terms)), (page_starts + lengths)[page_of])
    at, word = _occurrences(words, terms)

    def counts(first: Array, last: Array) -> Array:
        """How often each word occurs in each of these ranges."""
        inside = first.searchsorted(at, "right") - 1
        met = (inside >= 0) & (at < last[inside])
        return _table(inside[met], word[met], len(first), len(words.weights))

    in_title, in_block = counts(page_starts, starts[first_blocks]), counts(starts, ends)
    whole = impact(np.add.reduceat(in_block, first_blocks), in_title, lengths[:, None])
    is_heading = blocks["is_heading"] > 0
    heading = np.maximum.accumulate(np.where(is_heading, np.arange(len(blocks)), 0))
    has_heading = is_heading[heading] & (page_of[heading] == page_of)
    count = in_block / (0.5 + 0.5 / _PASSAGE * (ends - starts))[:, None]
    count += in_block[heading] * has_heading[:, None] + _TITLE_IN_PASSAGE * in_title[page_of]
    passages = (count / (count + 1.2) * words.weights).sum(axis=1)

    block = starts.searchsorted(at, "right") - 1
    close = (np.diff(at) <= _APART) & (abs(np.diff(word)) == 1)
    close &= (block[:-1] >= 0) & (at[1:] < ends[block[:-1]])
    pairs = np.minimum(word[:-1], word[1:])[close]
    met = _table(block[:-1][close], pairs, len(blocks), len(words.weights))[:, :-1] > 0
    passages += _CLOSE * (met * np.minimum(words.weights[:-1], words.weights[1:])).sum(axis=1)
    splits = np.cumsum(~is_heading)[first_blocks[1:] - 1]
    by_page = np.split(passages[~is_heading], splits)
    totals = (whole * words.weights).sum(axis=1) + [each.max() for each in by_page]
    return list(map(Scores, totals.tolist(), by_page))


def with_meaning(scores: list[Scores], cosines: list[Array | None], floor: float) -> list[Scores]:
    """Adds each passage's likeness to the query. A page without its words must reach the floor.

    A page that has no vectors yet gets what is usual among those that the words put near it.
    """
    pairs = [(s.total, c.max()) for s, c in zip(scores, cosines, strict=True) if c is not None]

    def add(own: Scores, likeness: Array | None) -> Scores:
        if likeness is None:
            near = sorted(pairs, key=lambda pair: abs(pair[0] - own.total))[:5]
            usual = np.mean([cosine for _, cosine in near] or 0) * (own.total > 0)
            likeness = np.full(len(own.passages), usual)
        if not own.total and likeness.max() < floor:
            return own
        likeness = np.maximum(likeness, 0)
        gain = (own.passages + _IN_BEST * likeness).max() - own.passages.max()
        gain += _IN_NEAREST * np.sort(likeness)[-3:].mean()
        return Scores(own.total + gain, own.passages + _WITHIN_PAGE * likeness)

    return list(map(add, scores, cosines))


def _occurrences(words: Words, terms: Array) -> tuple[Array, Array]:
    """Where the words are among the terms, and which word each is."""
    wanted = np.array(sorted(words.numbers), TERM)
    # A look at half of each term's bits passes over nearly all of them.
    possible = np.zeros(1 << 16, bool)
    possible[wanted & 0xFFFF] = True
    at = np.flatnonzero(possible.take(terms.astype(np.uint16)))
    at = at[np.isin(terms[at], wanted)]
    numbers = np.array([words.numbers[term] for term in wanted.tolist()], int)
    return at, numbers[wanted.searchsorted(terms[at])]


def _table(rows: Array, columns: Array, height: int, width: int) -> Array:
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)
