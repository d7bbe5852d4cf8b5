"""Picks the passage of a page that best answers a query. A quote is always verbatim."""

import re
from collections import Counter
from math import log

from kodybot.search.query import Query
from kodybot.search.terms import terms

_SENTENCE = re.compile(r"\S.*?(?:[.!?…][\"”»')]*(?=\s)|$)", re.MULTILINE)
_WORD = re.compile(r"\S+")

Span = tuple[int, int]


def quote(text: str, query: Query, language: str, length: int) -> str:
    """At most `length` characters, cut at sentence ends where that fits, else at word ends."""
    wanted = set(terms(query.words, language).split())
    spans = [
        span for found in _SENTENCE.finditer(text) for span in _pieces(text, found.span(), length)
    ]
    if not spans or not length:
        return ""
    hits = [wanted.intersection(terms(text[start:end], language).split()) for start, end in spans]
    # A term that is in few sentences says more about where the answer is.
    counts = Counter(term for found in hits for term in found)
    weight = {term: log(1 + len(spans) / count) for term, count in counts.items()}
    scores = [sum(weight[term] for term in found) for found in hits]

    first = last = max(range(len(spans)), key=scores.__getitem__)
    while True:
        sides = [
            (scores[n], n)
            for n in (first - 1, last + 1)
            if 0 <= n < len(spans) and spans[max(n, last)][1] - spans[min(n, first)][0] <= length
        ]
        if not sides:
            return text[spans[first][0] : spans[last][1]].rstrip()
        _, n = max(sides)
        first, last = min(first, n), max(last, n)


def _pieces(text: str, sentence: Span, length: int) -> list[Span]:
    """A sentence too long to quote, as runs of words short enough to combine."""
    if sentence[1] - sentence[0] <= length:
        return [sentence]
    pieces: list[Span] = []
    for word in _WORD.finditer(text, *sentence):
        if pieces and word.end() - pieces[-1][0] <= length // 3:
            pieces[-1] = (pieces[-1][0], word.end())
        else:
            pieces.append((word.start(), min(word.end(), word.start() + length)))
    return pieces
