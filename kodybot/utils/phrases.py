"""What checks and requests say of a site, in a client's language.

Findings, visits and results store and export plain English. Here such a text is matched with the
templates in the `findings` catalogue, so it is translated whichever release or table it came from.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from kodybot.utils.terminal import sentence
from kodybot.utils.translation import ENGLISH, catalogue

DOMAIN = "findings"

_PLACEHOLDER = re.compile(r"%\((\w+)\)s")
_FOR_THEIR_WORDS = re.compile(r"title|\w*name|version|latest").fullmatch
"""These placeholders hold a site's own words, as do those in quotation marks."""
_JOINT = re.compile(r"[;:] |(?<=\.) |(?<=[\d”)]) (?:and|or|but) (?=[\d“])")
_FIGURE = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d{1,3})?(?: [A-Z]{3}| kr)?").fullmatch
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d(?:Z|\+00:00)").fullmatch
_STATUS = re.compile(r"([1-5]\d\d)(?: [A-Z][A-Za-z'-]*| for| a)+").fullmatch
# A page can put our own joints in its words, and each is one more way to read the text.
_MOST_WAYS, _DEEPEST = 6, 10


def phrase(text: str) -> str:
    """Marks a literal or an f-string for the catalogue."""
    return text


def translate(text: str, language: str) -> str:
    """What fits no template is left as it is."""
    return text if language == ENGLISH else _best(text, language, _DEEPEST).text


class _Reading(NamedTuple):
    unknown: int
    """How many characters no template accounts for."""
    theirs: int
    """How many are taken for the site's own words."""
    text: str


class _Template:
    def __init__(self, english: str, translated: str) -> None:
        parts = _PLACEHOLDER.split(english)
        self._literals = [part.replace("%%", "%") for part in parts[::2]]
        self.start = self._literals[0]
        self._names, self._translated = parts[1::2], translated
        self._needs_capital = english[0].isupper() and translated.startswith("%(")
        self.mark = max(self._literals, key=len)

    def readings(self, text: str, language: str, depth: int) -> Iterator[_Reading]:
        if not text.startswith(self.start):
            return
        for values in islice(_splits(text[len(self.start) :], self._literals[1:]), _MOST_WAYS):
            filled = {
                name: _Reading(0, len(value), value)
                if _FOR_THEIR_WORDS(name) or before.endswith("“")
                else _best(value, language, depth - 1)
                for name, value, before in zip(self._names, values, self._literals, strict=False)
            }
            said = self._translated % {name: each.text for name, each in filled.items()}
            if self._needs_capital and not any(map(_FOR_THEIR_WORDS, self._names)):
                said = said[0].upper() + said[1:]
            yield _joined(said, *filled.values())


def _splits(text: str, literals: list[str]) -> Iterator[list[str]]:
    """The ways in which the text is a value and a literal, for each of the literals in turn."""
    if not literals:
        yield from [] if text else [[]]
    elif text.endswith(literals[-1]) and all(each in text for each in literals):
        first, *others = literals
        if not others:
            yield [text.removesuffix(first)]
            return
        for found in islice(re.finditer(re.escape(first), text), _MOST_WAYS):
            yield from ([text[: found.start()], *x] for x in _splits(text[found.end() :], others))


def _joined(text: str, *parts: _Reading) -> _Reading:
    return _Reading(sum(each.unknown for each in parts), sum(each.theirs for each in parts), text)


@cache
def _templates(language: str) -> list[_Template]:
    usable = (m for m in catalogue(DOMAIN, language) if m.id and m.string and not m.fuzzy)
    return [_Template(str(each.id), str(each.string)) for each in usable]


@lru_cache(8192)
def _best(text: str, language: str, depth: int) -> _Reading:
    """The reading that leaves the least unaccounted for."""
    is_address = "/" in text and " " not in text
    best = _Reading(0, len(text), text) if is_address else _Reading(len(text), 0, text)
    for reading in _readings(text, language, depth) if text and depth else ():
        if (best := min(best, reading, key=lambda each: each[:2]))[:2] == (0, 0):
            break
    return best


def _readings(text: str, language: str, depth: int) -> Iterator[_Reading]:
    # A reason is often shown as a sentence, with a capital and a full stop.
    bare = text.removesuffix(".")
    clause = bare[:1].lower() + bare[1:]
    for template in [t for t in _templates(language) if t.mark in text or t.mark in clause]:
        for form in dict.fromkeys((text, clause if template.start else bare)):
            for read in template.readings(form, language, depth):
                yield read if form == text else read._replace(text=_like(text, read.text))
    if value := _value(text, language):
        yield _Reading(0, 0, value)
    for joint in islice(_JOINT.finditer(text), _MOST_WAYS):
        pieces = text[: joint.start()], joint[0], text[joint.end() :]
        parts = [_best(piece, language, 0 if len(piece) < 3 else depth - 1) for piece in pieces]
        yield _joined("".join(each.text for each in parts), *parts)


def _like(original: str, clause: str) -> str:
    """With the capital and the full stop that were taken from the original."""
    whole = sentence(clause) if original[0].isupper() else f"{clause}."
    return whole if original.endswith(".") else whole.removesuffix(".")


def _value(text: str, language: str) -> str | None:
    """A figure, a time or an unusual status, as the language writes it."""
    from babel.numbers import get_decimal_symbol, get_group_symbol

    if _FIGURE(text):
        symbols = {",": get_group_symbol(language), ".": get_decimal_symbol(language)}
        return text.translate(str.maketrans(symbols))
    if moment := _MOMENT(text):
        return f"{moment[1]} {moment[2]} UTC"
    return status[1] if (status := _STATUS(text)) else None
