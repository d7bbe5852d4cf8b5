"""Splits text into sentences. A line break ends one too."""

import re

Span = tuple[int, int]

_PIECE = re.compile(r"\S.*?(?:[.!?…][\"”»')]*(?=\s)|$)", re.MULTILINE)
# A title, an initial or an ordinal, but not the unit in "5 L." or the figure in "Antal: 2."
_ABBREVIATION = re.compile(
    r"(?:\b(?:(?i:f\.eks|bl\.a|t\.ex|z\.b|e\.g|c?ca|fx|max|nr|kl|str|vs|hr)|[DMSJ]r|Mrs|St|Prof)"
    r"|(?<!\d )\b[A-ZÅÄÖÆØÜȘȚ]|(?:^|[^\W\d] )\d\d?)\.$"
).search
# Before a digit, as in "kr. 249" and "inkl. 25 % moms".
_SHORT_FORM = re.compile(r"\b(?:\w{1,3}|in[ck]l|ex[ck]l|ekskl|approx)\.$").search


def sentence_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    for found in _PIECE.finditer(text):
        start, end = found.span()
        if spans and text[spans[-1][1] : start] == " ":
            first, before = text[start], (text, max(0, start - 9), start - 1)
            goes_on = first.islower() or (first.isdigit() and _SHORT_FORM(*before))
            if goes_on or _ABBREVIATION(*before):
                start = spans.pop()[0]
        spans.append((start, end))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def pieces(text: str) -> list[str]:
    """Cut at every stop, also where a small letter or an abbreviation says that it goes on."""
    return _PIECE.findall(text)
