"""Picks the part of a page that best answers a query. A quote is always verbatim.

A sentence in one of the page's best passages is the likelier to lead to the answer the sooner the
query's words follow from it. The quote starts where it takes in the most such sentences, and runs
forwards: an answer comes with or after the words that were asked about.
"""

import re
from collections.abc import Iterator
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from kodybot.codai.items import QUOTE_LENGTH
from kodybot.codai.passages import headings
from kodybot.codai.terms import each_term, terms
from kodybot.parsing.sentences import sentence_spans

_LAST_WORD = re.compile(r"\s+\S*$")
# What a word is worth in the title or the passage's heading, and at the quote's very end.
_ABOVE, _LATER = 0.7, 0.6
_PASSAGE_SCORE = 0.5
# A sentence that is worth so much less is about a third as likely.
_SPREAD = 0.03
_MOST_STARTS = 20
# Less room than this is left empty, and not filled with the start of a sentence.
_WORTH_FILLING = 60


class Lead(NamedTuple):
    """A passage to quote from."""

    start: int
    end: int
    heading: str
    score: float


class Wanted(NamedTuple):
    weights: dict[int, float]
    """By term. They add up to about 1, which is also what a phrase is worth."""
    phrases: list[bytes]


class _Sentence(NamedTuple):
    start: int
    end: int
    is_heading: bool
    words: set[int]
    """The wanted terms that it has."""
    has_phrase: bool
    repeats_title: bool


class Quoter:
    def __init__(self, title: str, text: str, language: str, length: int, wanted: Wanted) -> None:
        self._wanted = wanted
        self._text, self._language, self._length = text, language, length
        self._title = set(each_term(terms(title, language)))

    def quote(self, leads: list[Lead]) -> str:
        """At most `length` characters, cut at a sentence's end or else at a word's."""
        if not self._length:
            return ""
        found = (start for lead in leads for start in self._starts(lead))
        if not (starts := nlargest(_MOST_STARTS, found, key=lambda start: start[0])):
            return ""
        worth = np.array([worth for worth, _ in starts])
        places = np.array([sentences[0].start for _, sentences in starts])
        ends = np.array([self._reach(sentences)[-1].end for _, sentences in starts])
        ahead = (places - places[:, None]) / self._length
        # Sentences without the words add nothing, or a passage would win by their mere number.
        counts = (ahead == 0) | np.array([bool(sentences[0].words) for _, sentences in starts])
        taken_in = (counts & (ahead >= 0) & (places < ends[:, None])) * (1 - ahead**2)
        chance = taken_in @ np.exp((worth - worth.max()) / _SPREAD)
        return self._cut(starts[np.argmax(chance * (worth >= 0))][1])

    def _starts(self, lead: Lead) -> Iterator[tuple[float, list[_Sentence]]]:
        """What a quote from each sentence of a passage is worth, with the sentences from there.

        A line in a table of contents gives way to the section that it names.
        """
        sentences = list(self._sentences(lead.start, lead.end + self._length))
        for n, each in enumerate(sentences):
            if each.words and (at := self._listed_heading(each)):
                sentences[n] = each._replace(words=set(), has_phrase=False)
                section = list(self._sentences(at, at + self._length))
                yield self._worth(section, self._title) + _PASSAGE_SCORE * lead.score, section
        above = self._title.union(each_term(terms(lead.heading, self._language)))
        for first, sentence in enumerate(sentences):
            if sentence.start < lead.end:
                worth = self._worth(sentences[first:], above) + _PASSAGE_SCORE * lead.score
                yield -1 if sentence.repeats_title else worth, sentences[first:]

    def _reach(self, sentences: list[_Sentence]) -> list[_Sentence]:
        """Those that a quote from the first would hold, up to the next heading."""
        start, body = sentences[0].start, _body(sentences)
        for n, each in enumerate(sentences):
            if each.start > body and (each.is_heading or each.end - start > self._length):
                return sentences[:n]
        return sentences

    def _worth(self, sentences: list[_Sentence], above: set[int]) -> float:
        """Each word counts once, and the more the sooner it comes."""
        shares = dict.fromkeys(self._wanted.weights.keys() & above, _ABOVE)
        phrase, body = 0.0, _body(sentences)
        for each in self._reach(sentences):
            share = 1 - (1 - _LATER) * max(0, each.start - body) / self._length
            for term in each.words:
                shares[term] = max(share, shares.get(term, 0))
            phrase = max(phrase, share * each.has_phrase)
        return phrase + sum(self._wanted.weights[term] * shares[term] for term in sorted(shares))

    def _cut(self, sentences: list[_Sentence]) -> str:
        text, length = self._text, self._length
        if sentences[1:] and sentences[0].is_heading and text[sentences[0].end - 1] == "?":
            # The asker knows the question, so it gives way to its answer.
            sentences = sentences[sentences[1].end - sentences[0].start > length :]
        start = sentences[0].start
        whole = [each for each in sentences if each.end - start <= length]
        body = [each for each in whole if not each.is_heading]
        end = (body or whole)[-1].end
        if rest := sentences[len(whole) :]:
            room = start + length - rest[0].start
            if not rest[0].is_heading and (room >= _WORTH_FILLING or not body):
                cut = _LAST_WORD.search(text, whole[-1].end, start + length + 1)
                end = cut.start() if cut else start + length
        elif length > QUOTE_LENGTH or not sentences[0].is_heading:
            # The page ends here, so the room goes to what came before.
            room = length - (end - start)
            before = self._sentences(max(0, start - room - 1), start)
            fitting = (each for each in before if start - each.start <= room)
            start = next((each.start for each in fitting if not each.repeats_title), start)
        return text[start:end].rstrip()

    def _sentences(self, start: int, end: int) -> Iterator[_Sentence]:
        # A little further, to see what the last line is and whether its sentence goes on.
        part = self._text[start : end + 200]
        in_headings = {at for first, last in headings(part) for at in (first, last - 1)}
        for first, last in sentence_spans(part):
            is_heading = first in in_headings or last in in_headings
            for a, b in self._pieces(part, first, last):
                if start + a < end:
                    yield _Sentence(start + a, start + b, is_heading, *self._read(part[a:b]))

    def _listed_heading(self, sentence: _Sentence) -> int | None:
        """Where it comes again as a heading, if it is a line in a table of contents."""
        line = self._text[sentence.start : sentence.end + 1]
        if sentence.is_heading or not line.endswith("\n"):
            return None
        at = self._text.find(line, sentence.end)
        found = headings(self._text[at : at + 400]) if at > 0 else []
        return at if found and found[0][0] == 0 else None

    def _read(self, sentence: str) -> tuple[set[int], bool, bool]:
        packed = terms(sentence, self._language)
        held = set(each_term(packed))
        words = self._wanted.weights.keys() & held
        has_phrase = bool(words) and any(each in packed for each in self._wanted.phrases)
        return words, has_phrase, bool(held) and held <= self._title

    def _pieces(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        """A sentence too long to quote, as runs of words short enough to combine."""
        if end - start <= self._length:
            yield start, end
            return
        most = max(1, self._length // 3)
        longest = max(1, self._length)
        runs = re.compile(
            rf"\S.{{0,{most - 1}}}(?<=\S)(?!\S)|\S{{1,{longest}}}(?!\S)|\S{{1,{most}}}"
        )
        yield from (run.span() for run in runs.finditer(text, start, end))


def _body(sentences: list[_Sentence]) -> int:
    """Where the first that is no heading starts."""
    return next((each.start for each in sentences if not each.is_heading), sentences[0].start)
