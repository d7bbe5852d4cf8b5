"""Tells what is said of a product's package from what is said of the product."""

import re
from functools import cache

from spiders.todas.fact_check.facts import Vocabulary, words

PACKAGE_LABELS = ("package size", "shipping weight")
NO_HEADING = 7
"""The level of a title that is only a short line."""

_AFTER = re.compile(
    r" ?[(\[]| (?=(?:med|utan|uden|with|without|mit|ohne|in|i|[a-z]+kl|[a-z]+cl)\b)"
)


@cache
def _sides() -> Vocabulary:
    return Vocabulary(words()["whose"])


@cache
def _titles() -> Vocabulary:
    return Vocabulary(words()["titles"])


def whose(before: str, after: str = "") -> tuple[bool | None, int]:
    """Whether a figure is the package's, if its words say, and how much of `after` says so."""
    if trailing := _sides().find(after):
        side, found = trailing[0]
        between, is_last = after[: found.start()], not re.match(r":| ?\d", after[found.end() :])
        is_its = between == " " or (_AFTER.match(after) and len(between) < 13)
        if is_its and is_last and not re.search(r"\d", between):
            return side == "package", found.end()
    leading = _sides().find(before)
    return (leading[-1][0] == "package" if leading else None), 0


def opens_on_package(sentence: str) -> bool:
    found = _sides().find(sentence[:40])
    return bool(found) and found[0][0] == "package" and found[0][1].start() <= len("The ")


def names_package(title: str) -> bool:
    names = [name for name, _ in (*_titles().find(title), *_sides().find(title))]
    is_mixed = "product" in names and re.search(r" (?:och|og|and|und|&) |/", title)
    return "package" in names and not (is_mixed or "contents" in names or _is_without(title))


def _is_without(title: str) -> bool:
    return any(name == "product" and " " in found[0] for name, found in _sides().find(title))


class Section:
    """Whether the lines being read stand under a title about the package."""

    def __init__(self) -> None:
        self._level = 0

    def __bool__(self) -> bool:
        return bool(self._level)

    def meet(self, title: str, level: int) -> None:
        # The main heading names the product, and a line such as "Free shipping" is no title.
        is_title = 1 < level < NO_HEADING or (level > 1 and (whose(title)[0] or " " not in title))
        if is_title and names_package(title):
            self._level = min(level, self._level or level)
        elif whose(title)[0] is False or level <= self._level:
            self.close()

    def close(self) -> None:
        self._level = 0
