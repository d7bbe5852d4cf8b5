"""Picks the passage of a page that best answers a query. A quote is always verbatim."""

import re
from collections import Counter
from math import log

from kodybot.codai.query import Query
from kodybot.codai.terms import terms
from kodybot.parsing.sentences import Span, sentence_spans

_WORD = re.compile(r"\S+")
# Stemmers miss many forms, so within one page the start of a word is evidence enough.
_ROOT = 5


def quote(text: str, query: Query, language: str, length: int) -> str:
    """At most `length` characters, cut at sentence ends where that fits, else at word ends."""
    spans = [span for sentence in sentence_spans(text) for span in _pieces(text, sentence, length)]
    if not spans or not length:
        return ""
    wanted = {term[:_ROOT] for term in terms(query.words, language).split()}
    held = [terms(text[start:end], language).split() for start, end in spans]
    hits = [wanted.intersection([term[:_ROOT] for term in each]) for each in held]
    # A term that is in few sentences says more about where the answer is.
    counts = Counter(term for found in hits for term in found)
    weight = {term: log(1 + len(spans) / count) for term, count in counts.items()}
    scores = [sum(weight[term] for term in sorted(found)) for found in hits]
    whole = " ".join(terms(query.text, language).split())
    for phrase in {whole, *(reading for readings in query.phrases for reading in readings)}:
        for n, each in enumerate(held if " " in phrase else ()):
            if scores[n] and f" {phrase} " in f" {' '.join(each)} ":
                scores[n] += sum(weight.values())

    first = last = max(range(len(spans)), key=scores.__getitem__)
    while sides := [
        (scores[n], n)
        for n in (first - 1, last + 1)
        if 0 <= n < len(spans) and spans[max(n, last)][1] - spans[min(n, first)][0] <= length
    ]:
        _, n = max(sides)
        first, last = min(first, n), max(last, n)
    return text[spans[first][0] : spans[last][1]].rstrip()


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
