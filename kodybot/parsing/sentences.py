"""Splits text into sentences."""

import re
from collections.abc import Iterator

_SENTENCE_END = re.compile(r"[.!?…][\"”»)]? (?=(\S))")


_ABBREVIATION = re.compile(r"\b(?:f\.eks|bl\.a|t\.ex|z\.b|e\.g|ca|fx|dr|hr|mr|st)\.$", re.I).search


# Before a small letter or a digit, as in "249 kr. inkl. moms" and "17. marts".
_SHORT_FORM = re.compile(r"\b\w{1,4}\.$").search


def sentences(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(line):
        word = line[max(start, end.start() - 8) : end.start() + 1]
        goes_on = end[1].islower() or end[1].isdigit()
        if not (_ABBREVIATION(word) or (goes_on and _SHORT_FORM(word))):
            yield line[start : end.end()].rstrip()
            start = end.end()
    yield line[start:]
