"""What one sentence or table row states."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from kodybot.utils.files import packaged_toml


@dataclass(frozen=True, kw_only=True)
class Fact:
    type: str
    """measure, weight, material or origin"""
    group: str
    """A number's dimension, a material's family, a country's continent."""
    name: str
    """Such as height, oak or Sweden. Empty for a number that is not said to be anything."""
    written: str
    sentence: str
    values: tuple[Decimal, ...] = ()
    """In mm, g or ml: one number, a range's ends or a size's sides. Or a material's per cent."""
    step: Decimal = Decimal(0)
    """What the last written digit is worth."""
    shape: str = ""
    """"range" or "size" for several values."""
    approximate: bool = False
    stated: bool = False
    """A material that the product is said to be made of, and not only mentioned."""
    packaged: bool = False
    """It is the package's, and not the product's."""


class Vocabulary:
    """Finds names by their words."""

    def __init__(self, patterns: Mapping[str, str], after: str = "") -> None:
        self._names = list(patterns)
        groups = "|".join(f"({pattern})" for pattern in patterns.values())
        self._pattern = re.compile(rf"(?<![^\W\d])(?:{groups}){after}(?![^\W\d])", re.IGNORECASE)

    def find(self, text: str) -> list[tuple[str, re.Match[str]]]:
        return [
            (self._names[(found.lastindex or 1) - 1], found)
            for found in self._pattern.finditer(text)
        ]


@cache
def words() -> dict[str, Any]:
    return packaged_toml(__package__, "words.toml")
