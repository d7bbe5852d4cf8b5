"""The words of words.toml, ready to search with."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from kodybot.utils.files import packaged_toml

_ENDINGS = "s e a n t r d as en et er ar or es ed na ne ly ing ens ets ene erne erna arna orna ade"
LANGUAGES = ("sv", "da", "en")

_STEM, _REACH = 6, 80
_HEDGE = r"[.: ]*(?:(?:ca|cirka|about|endast|bara|kun|only|just)[. ]+)?$"
_OWN = {
    "sv": re.compile(r"[äö]|frakt|leverans|dagar"),
    "da": re.compile(r"[æø]|fragt|levering|dage\b|dages|returret|varer|leveres"),
    "en": re.compile(r"ship|deliver|\breturns?\b|\bdays?\b"),
}


@cache
def section(name: str) -> dict[str, Any]:
    return dict(_all_words()[name])


@cache
def mark(name: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{_either(section('marks')[name])})(?![^\W\d]){ending}")


def has(name: str, text: str) -> bool:
    return bool(mark(name).search(text))


def opens(name: str, text: str) -> bool:
    return bool(mark(name).match(text.lstrip(" *(")))


def closes(name: str, text: str) -> bool:
    return bool(mark(name, _HEDGE).search(text[-_REACH:]))


def without_idle(text: str) -> str:
    return mark("idle").sub(" ", text)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


@cache
def any_of(part: str) -> re.Pattern[str]:
    """Its group's number is the place of the name that matched."""
    groups = "|".join(f"({_either(each)})" for each in section(part).values())
    return re.compile(rf"(?<![^\W\d])(?:{groups})(?![^\W\d])")


def names_in(part: str, text: str) -> list[tuple[str, re.Match[str]]]:
    names = list(section(part))
    return [(names[(found.lastindex or 1) - 1], found) for found in any_of(part).finditer(text)]


def subjects_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name, _ in names_in("subjects", text)))


def conditions_in(text: str) -> frozenset[str]:
    named = (name for name, _ in names_in("conditions", text))
    return frozenset((*named, *(found[0][:_STEM] for found in mark("kinds").finditer(text))))


def language_of(text: str) -> str:
    """sv, da or en, or nothing if its words leave that open."""
    words = words_in(text)
    votes = {
        language: sum(word in _plain(language) for word in words) + 2 * len(own.findall(text))
        for language, own in _OWN.items()
    }
    second, first = sorted(votes.values())[-2:]
    return max(votes, key=votes.__getitem__) if first > second else ""


def other_words(words: Iterable[str], language: str) -> set[str]:
    """The stems of those that are not plain, and so may set a condition."""
    languages = [language] if language else LANGUAGES
    return {word[:_STEM] for word in words if not any(word in _plain(each) for each in languages)}


@cache
def _plain(language: str) -> frozenset[str]:
    words, endings = section("plain")[language].split(), _ENDINGS.split()
    stems = {word for word in words if len(word) > 3}
    # A long word may be listed in any of its forms.
    stems |= {word[:-cut] for word in words for cut in (1, 2) if len(word) - cut >= _STEM}
    return frozenset((*words, *(stem + end for stem in stems for end in endings)))


def _either(patterns: str | list[str]) -> str:
    return patterns if isinstance(patterns, str) else "|".join(patterns)


@cache
def _all_words() -> dict[str, Any]:
    return packaged_toml(__package__, "words.toml")
