"""Which lines of a page are its content.

Each line has a weight: mostly its unlinked characters beyond the length of a label, and less for
a teaser under a linked headline. Then:

1. Elements named as boilerplate go, unless they hold the main heading or too much of the weight
   for the name to be true.
2. The rest is narrowed to the article around the main heading, and then to the innermost element
   that holds nearly all of the weight, or most of it in paragraphs of its own.
3. Lists of links go, unless the page is one.

A short page stops after the first step: it has too little to weigh.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, compress
from operator import mul

from kodybot.parsing.boilerplate import DISCUSSION, EXTRAS, FRAME, hints
from kodybot.parsing.outline import Outline

# Lengths and weights, in characters.
_LABEL = 60
_HEADLINE = 25
_SHORT_PAGE = 500
_NOTICE = 1000
_ARTICLE = 1500
# What a character weighs in a label or a link, and in a teaser.
_SLIGHT = 0.05
_TEASER = 0.2
# Shares of the page's weight.
_TOO_MUCH = 0.5
_TOO_MUCH_FOR_ONE_WORD = 0.4
_IN_ARTICLE = 0.4
_NEARLY_ALL = 0.87
_IN_OWN_PARAGRAPHS = 0.7
# Shares of text that is in links.
_LINK_LINE = 0.9
_LINK_LIST = 0.7
_LINK_PAGE = 0.4

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_PARAGRAPHS = frozenset("p ul ol blockquote".split())

Span = tuple[int, int]


def content(page: Outline) -> bytearray:
    """For each line, whether it is content."""
    choice = _Choice(page)
    choice.drop_boilerplate()
    if sum(compress(choice.lengths, choice.kept)) < _SHORT_PAGE:
        return choice.kept
    choice.narrow()
    choice.drop_links()
    return choice.kept


class _Choice:
    def __init__(self, page: Outline) -> None:
        self.page = page
        self.lengths = list(map(len, page.lines))
        self.kept = bytearray([1]) * len(page.lines)
        self.weights = list(_weights(self.lengths, page.linked))
        headings = (number for number, tag in enumerate(page.tags) if tag == "h1")
        self.heading = max(headings, key=self.lengths.__getitem__, default=-1)

    def drop_boilerplate(self) -> None:
        named: dict[str, list[Span]] = defaultdict(list)
        for start, end, tag, attributes in self.page.regions:
            if not start <= self.heading < end:
                for word in hints(tag, attributes):
                    named[word].append((start, end))
                if tag == "header" and start == 0:
                    named["<aside"].append((start, end))
        if not named:
            return

        upto = self._running(self.weights)
        for word in FRAME.intersection(named):
            self._drop(_lighter(named[word], upto, max(upto[-1] * _TOO_MUCH, _NOTICE)))

        upto = self._running(self.weights)
        posts = _outermost(span for word in DISCUSSION.intersection(named) for span in named[word])
        if upto[-1] - _sum(posts, upto) >= min(upto[-1] * _TOO_MUCH, _ARTICLE):
            self._drop(posts)

        upto, links = self._running(self.weights), self._running(self.page.linked)
        lengths = self._running(self.lengths)
        for word in EXTRAS.intersection(named):
            spans = _outermost(_lighter(named[word], upto, upto[-1] * _TOO_MUCH))
            if _sum(spans, upto) <= upto[-1] * _TOO_MUCH_FOR_ONE_WORD:
                self._drop(spans)
            if word in ("menu", "nav", "navbar", "navigation"):
                self._drop(
                    (start, end)
                    for start, end in named[word]
                    if links[end] - links[start] > (lengths[end] - lengths[start]) * _LINK_LINE
                )

    def narrow(self) -> None:
        upto = self._running(self.weights)
        for start, end, tag, _ in self.page.regions:
            around_heading = tag == "article" and start <= self.heading < end
            if around_heading and upto[end] - upto[start] > upto[-1] * _IN_ARTICLE:
                self._keep_only(start, end)
                upto = self._running(self.weights)
                break
        inner: list[tuple[int, float]] = []
        for start, end, tag, attributes in self.page.regions:
            if end - start < 2 or tag in _PARAGRAPHS:
                continue
            own = weight = upto[end] - upto[start]
            while inner and inner[-1][0] >= start:
                own -= inner.pop()[1]
            inner.append((start, weight))
            enough = _IN_ARTICLE if attributes.get("itemprop") == "articleBody" else _NEARLY_ALL
            if weight > upto[-1] * enough or own > max(upto[-1] * _IN_OWN_PARAGRAPHS, _NOTICE):
                if not self._has_code_beside(start, end):
                    self._keep_only(start, end)
                return

    def _has_code_beside(self, start: int, end: int) -> bool:
        beside = (slice(start), slice(end, None))
        tags = (tag for part in beside for tag in compress(self.page.tags[part], self.kept[part]))
        return not {"pre", "dt"}.isdisjoint(tags)

    def drop_links(self) -> None:
        _, linked, tags, regions = self.page
        links, lengths = self._running(linked), self._running(self.lengths)
        if not 0 < links[-1] < lengths[-1] * _LINK_PAGE:
            return
        self._drop(
            (start, end)
            for start, end, _, _ in regions
            if end - start > 1
            and links[end] - links[start] > (lengths[end] - lengths[start]) * _LINK_LIST
        )
        at_end = True
        for line in reversed(list(compress(range(len(tags)), self.kept))):
            share = linked[line] / self.lengths[line]
            at_end = at_end and (share > 0.5 or tags[line] in HEADINGS)
            if at_end or (share > _LINK_LINE and tags[line] not in (*HEADINGS, "li")):
                self.kept[line] = 0

    def _running(self, values: Iterable[float]) -> list[float]:
        """The sum over the kept lines before each line, so that any span's is one subtraction."""
        return list(accumulate(map(mul, values, self.kept), initial=0))

    def _drop(self, spans: Iterable[Span]) -> None:
        for start, end in spans:
            self.kept[start:end] = bytes(end - start)

    def _keep_only(self, start: int, end: int) -> None:
        self._drop([(0, start), (end, len(self.kept))])


def _weights(lengths: list[int], linked: list[int]) -> Iterable[float]:
    under_headline = False
    for length, in_links in zip(lengths, linked, strict=True):
        weight = length * _SLIGHT
        if length - in_links > _LABEL:
            weight += length - in_links - _LABEL
        is_link = in_links >= length * _LINK_LINE
        yield weight * _TEASER if under_headline and not is_link else weight
        under_headline = is_link and length > _HEADLINE


def _sum(spans: list[Span], upto: list[float]) -> float:
    return sum(upto[end] - upto[start] for start, end in spans)


def _lighter(spans: list[Span], upto: list[float], most: float) -> list[Span]:
    return [(start, end) for start, end in spans if upto[end] - upto[start] <= most]


def _outermost(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not found or start >= found[-1][1]:
            found.append((start, end))
    return found
