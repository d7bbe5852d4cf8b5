"""The lines of a page that still count as its content, and the measures that they are judged by."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, compress, count
from operator import itemgetter, mul

from kodybot.parsing.outline import HEADINGS, Outline

TEXT_TAGS = frozenset("p ul ol li blockquote dl dt dd pre table tr td th".split()) | HEADINGS
"""Elements that an author writes with, as against those that a page is laid out with."""
REFERENCE_TAGS = frozenset("pre dt tr".split())
"""Code, terms and rows: short lines that say much."""
LINK_LINE, MOSTLY_LINKS, LINKY = 0.9, 0.7, 0.3
"""Shares of text in links: of a line that is a link, of a list of links, and of a suspect block."""

# Lengths in characters.
_LABEL, _HEADLINE, _LIGHT_PAGE = 60, 25, 700
# What a character weighs in a label or a link, and in a teaser.
_SLIGHT, _TEASER = 0.05, 0.1

Span = tuple[int, int]


class Selection:
    def __init__(self, page: Outline) -> None:
        self.page = page
        self.kept = bytearray([1]) * len(page.lines)
        self.lengths = list(map(len, page.lines))
        self.weights = _weights(self.lengths, page.linked)
        self.is_light = sum(self.weights) < _LIGHT_PAGE
        """The page has too little prose for that to tell where its content is."""
        self.heading = max(self._tagged({"h1"}), key=self.lengths.__getitem__, default=-1)
        """The line of the main heading."""
        self.references = self._tagged(REFERENCE_TAGS)
        self._text = list(accumulate(self.lengths, initial=0))
        self._links = list(accumulate(page.linked, initial=0))

    def length(self, start: int, end: int) -> int:
        return self._text[end] - self._text[start]

    def link_share(self, start: int, end: int) -> float:
        return (self._links[end] - self._links[start]) / self.length(start, end)

    def running_weight(self) -> list[float]:
        """The weight of the kept lines before each line, so that a span's is one subtraction."""
        return list(accumulate(map(mul, self.weights, self.kept), initial=0))

    def drop(self, spans: Iterable[Span]) -> None:
        for start, end in spans:
            self.kept[start:end] = bytes(end - start)

    def _tagged(self, tags: set[str] | frozenset[str]) -> list[int]:
        return list(compress(count(), map(tags.__contains__, self.page.tags)))


def any_within(lines: list[int], start: int, end: int) -> bool:
    """Whether a span holds any of these lines, which are in order."""
    return bisect_left(lines, start) < bisect_left(lines, end)


def ended_by(page: Outline, line: int) -> int:
    """How many regions have ended before this line."""
    return bisect_right(page.regions, line, key=itemgetter(1))


def _weights(lengths: list[int], linked: list[int]) -> list[float]:
    """Mostly a line's unlinked characters beyond a label's, and less under a linked headline."""
    weights, under_headline = [], False
    for length, in_links in zip(lengths, linked, strict=True):
        weight = length * _SLIGHT
        if length - in_links > _LABEL:
            weight += length - in_links - _LABEL
        is_link = in_links and in_links >= length * LINK_LINE
        weights.append(weight * _TEASER if under_headline and not is_link else weight)
        under_headline = bool(is_link) and length > _HEADLINE
    return weights
