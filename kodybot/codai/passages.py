"""Divides a page's text into headings and the passages under them.

The index keeps plain text, so a heading is told by its shape: a short line, without a full stop,
above running text. That also finds what only acts as one, such as an option above its description.
"""

import re
from itertools import pairwise

PASSAGE = 600
"""The most characters in one."""
_SHORTEST = 100

# A line of words that starts in lower case is none, unless it is a call or a question.
_LABEL = r"(?![a-z][^\n(? ]{0,99}+ [^\n(?]{0,99}+\n)\S[^\n]{0,99}+(?<![.:;,!{}。])\n"
_PROSE = r"\S(?:[^\n]{60}|[^\n]*+(?<=[.!。]))"
# From the line end before it, as a search for one character is many times faster than one for `^`.
_HEADINGS = re.compile(rf"\n(?=((?:{_LABEL}){{1,2}}){_PROSE})").finditer
_BREAKS = ("\n", ". ", "。", " ")


def blocks(text: str) -> tuple[list[int], list[bool]]:
    """Where each heading or passage starts, and which are headings. The last is a passage."""
    sections = [(0, 0)]
    for start, end in headings(text):
        if not start:
            sections[0] = (start, end)
        elif start >= sections[-1][1] + _SHORTEST:
            sections.append((start, end))
    starts, at_headings = [], set()
    for (heading, start), (end, _) in pairwise([*sections, (len(text), 0)]):
        if heading < start:
            starts.append(heading)
            at_headings.add(heading)
        starts.append(start)
        while end - start > PASSAGE:
            starts.append(start := _cut(text, start, end))
    return starts, [each in at_headings for each in starts]


def headings(text: str) -> list[tuple[int, int]]:
    """Where each starts, and where the text under it does. They may overlap."""
    return [(found.start(), found.end(1) - 1) for found in _HEADINGS(f"\n{text}")]


def _cut(text: str, start: int, end: int) -> int:
    least, most = start + PASSAGE // 3, min(start + PASSAGE, end - _SHORTEST)
    for mark in _BREAKS:
        if (at := text.rfind(mark, least, most)) > 0:
            return at + len(mark)
    return most
