"""What a caller asks of the index, and the terms that it comes to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kodybot.codai.items import LONGEST_QUOTE, QUOTE_LENGTH
from kodybot.codai.terms import LANGUAGES, terms, without_filler
from kodybot.web.urls import from_user, host_of

MOST_RESULTS, MOST_WORDS, MOST_CHARACTERS = 1000, 100, 2000

_QUOTED = re.compile(r'["“„”«»]([^"“„”«»]*)["“”«»]')


def _hosts(typed: str) -> str:
    return " ".join(host_of(from_user(each)) for each in typed.replace(",", " ").split()[:100])


def _language(typed: str) -> str:
    if typed and not re.fullmatch(r"[a-zA-Z]{2,3}(?:[-_]\w+)?", typed):
        raise ValueError("not a language code such as ro, en, da or sv")
    return re.split("[-_]", typed)[0].lower()


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    query: str = Field(description='Keywords, a "phrase in quotes" or a whole question.')
    limit: Annotated[int, AfterValidator(lambda n: min(n, MOST_RESULTS))] = Field(10, gt=0)
    length: Annotated[int, AfterValidator(lambda n: min(n, LONGEST_QUOTE))] = Field(
        QUOTE_LENGTH, gt=0, description="The most characters in a quote."
    )
    site: Annotated[str, AfterValidator(_hosts)] = Field(
        "", description="Only these domains and their subdomains, separated by spaces or commas."
    )
    since: date | None = Field(None, description="Only pages dated on or after this day.")
    until: date | None = Field(None, description="Only pages dated on or before this day.")
    language: Annotated[str, AfterValidator(_language)] = Field("", description="Such as ro or en.")


@dataclass(frozen=True)
class Query:
    text: str
    words: str
    """The text without the words that only make it a sentence."""
    phrases: list[list[str]]
    """For each phrase in quotes, its terms as each language would have them."""

    @classmethod
    def parse(cls, typed: str) -> "Query":
        text = " ".join(typed[:MOST_CHARACTERS].split()[:MOST_WORDS])
        phrases = [readings for phrase in _QUOTED.findall(text) if (readings := _readings(phrase))]
        return cls(text, without_filler(text), phrases)

    @property
    def terms(self) -> set[str]:
        return {term for word in self.stems(LANGUAGES) for term in word}

    def stems(self, languages: Iterable[str]) -> list[list[str]]:
        """Each word as each of the languages would stem it."""
        return [_readings(word, languages) for word in dict.fromkeys(self.words.split())]


def _readings(text: str, languages: Iterable[str] = LANGUAGES) -> list[str]:
    return sorted({" ".join(terms(text, language).split()) for language in languages} - {""})
