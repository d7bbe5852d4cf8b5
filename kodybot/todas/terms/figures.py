"""The periods and the amounts of money in a sentence."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from math import ceil
from typing import NamedTuple

from kodybot.parsing.money import amounts, currency_of
from kodybot.todas.terms.vocabulary import section

DAYS = "days"

_UNITS = {
    "hour": r"timm?(?:e|ar|er)s?|tim|hours?|hrs?|h",
    "day": r"(?:arbets|arbejds|var|hver|kalender|bank)?(?:dag(?:ar|e)?s?|dgr?s?|d|dygns?)|days?",
    "week": r"veck(?:a|or)s?|uger?s?|weeks?",
    "month": r"mån(?:ad(?:er)?s?|ed(?:er)?s?)?|mdr?|months?",
    "half_year": r"halvårs?|halvt års?",
    "year": r"års?|years?",
}
_LENGTHS = dict(day=1, week=7, month=30, half_year=182, year=365)
_KIND_OF_DAY = r"(?:(?:business|working|work|calendar|full|whole|helgfria|hela|hele|hel|fulla) )?"
# "39–99 kr", and "between 39 and 99 kr".
_LOWER_END = re.compile(r"(?<![\w.,])(\d{1,4}) ?(?:[-–—]|till?|to|och|og|and) ?$").search
_TO = re.compile(r" ?(?:[-–—]|till?|to) ?").fullmatch


class Figure(NamedTuple):
    low: Decimal
    high: Decimal
    unit: str
    """`DAYS`, a currency's code, or nothing for kronor and the like."""
    start: int = 0
    end: int = 0
    written_in: str = ""
    """Of a period: its unit, such as week."""


def figures_in(sentence: str) -> list[Figure]:
    """In the order that they stand."""
    periods = list(_periods(sentence.lower()))
    money = (
        m for m in _money(sentence) if all(m.end <= p.start or p.end <= m.start for p in periods)
    )
    return sorted((*periods, *money), key=lambda figure: figure.start)


def _periods(text: str) -> Iterator[Figure]:
    for found in _period().finditer(text):
        unit = found.lastgroup or "day"
        low, high = (_number(n) for n in (found["low"], found["high"] or found["low"]))
        if unit == "hour":
            low, high = low // 24, ceil(high / 24)
        else:
            low, high = low * _LENGTHS[unit], high * _LENGTHS[unit]
        # "£9.95 a year" is a rate.
        is_rate = found["low"] in ("a", "an") and re.search(r"\d ?$", text[: found.start()][-3:])
        if low <= high and not is_rate:
            yield Figure(Decimal(low), Decimal(high), DAYS, *found.span(), unit)


def _money(sentence: str) -> list[Figure]:
    found: list[Figure] = []
    for amount in amounts(sentence):
        unit = currency_of(amount.sign.rstrip("."), None) or ""
        low, start = amount.value, amount.start
        if found and _TO(sentence, found[-1].end, start) and found[-1].low < low:
            low, _, _, start, *_ = found.pop()
        elif (lower := _LOWER_END(sentence, max(0, start - 12), start)) and int(lower[1]) < low:
            is_between = re.search(r"(?i)mell[ae][nm] $|between $", sentence[: lower.start()][-9:])
            is_free = not found or found[-1].end <= lower.start()
            if is_free and (is_between or not re.search("och|og|and", lower[0])):
                low, start = Decimal(lower[1]), lower.start()
        found.append(Figure(low, amount.value, unit, start, amount.end))
    return found


def _number(written: str) -> int:
    return int(written) if written.isdecimal() else _numbers()[written]


@cache
def _numbers() -> dict[str, int]:
    return {word: int(n) for n, words in section("numbers").items() for word in words.split()}


@cache
def _period() -> re.Pattern[str]:
    count = rf"\d{{1,3}}|{'|'.join(sorted(_numbers(), key=len, reverse=True))}"
    units = "|".join(f"(?P<{name}>{words})" for name, words in _UNITS.items())
    return re.compile(
        rf"(?<![\w.,])(?P<low>{count})(?: \(\d+\))?"
        rf"(?: ?(?:[-–—‑]|till?|to|eller|or|och|og|and) ?(?P<high>{count}))?(?: \(\w+\))?"
        rf"(?:(?<=\d)|(?=\W))[ ‑-]?{_KIND_OF_DAY}(?:{units})\b['’]?(?:\.(?= [a-zåäöæø]))?"
    )
