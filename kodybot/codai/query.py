"""What a caller asks of the index, and the terms that it comes to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kodybot.codai import romanian
from kodybot.codai.items import LONGEST_QUOTE, QUOTE_LENGTH
from kodybot.codai.terms import LANGUAGES, spellings, term, words
from kodybot.web.urls import BadAddress, from_user, host_of

MOST_RESULTS, MOST_SKIPPED, MOST_WORDS, MOST_CHARACTERS = 1000, 10_000, 100, 2000

_QUOTED = re.compile(r'["“„”«»]([^"“„”«»]*)["“”«»]')
# What is in quotes comes first, so that an operator in it is left alone.
_SITE = re.compile(rf"{_QUOTED.pattern}|(?<!\S)site:(\S+)", re.IGNORECASE)
# In "what is ->>?" it is no part of the operator.
_QUESTION_MARK = re.compile(r"(?<= )(\S{2,})\?$")
_PART = 0.3
# Written without diacritics. The words before the bar begin a question.
_FILLER = {
    "en": "what which who whom whose when where why how can does is | a an and are as at be been by"
    " could did do don for from had has have i if in it its many me much my of on or our s should"
    " so t that the their there these they this to was we were will with would you your",
    "ro": "ce cine cui cand unde cum care cat cata cati cate pot | a acest aceasta ai al ale am ar"
    " are as au ca cea cel cu daca de din dintr dintre e era este fac fi fost imi in intr isi la le"
    " lui ma mai mea meu o pe pentru poate prin s sa sau se si sunt un unei unor unui",
    "da": "hvad hvem hvor hvornar hvordan hvorfor hvilken hvilke hvilket | af at blev de den der"
    " det du en er et for fra har i jeg kan man mange med og om pa skal som til var",
    "sv": "vad vem var nar hur varfor vilken vilka vilket | ar att av blev de den det du en ett"
    " finns for fran har i jag kan man manga med och om pa ska som till",
}


def _hosts(typed: str) -> str:
    return " ".join(host_of(from_user(each)) for each in typed.replace(",", " ").split()[:100])


def _language(typed: str) -> str:
    if typed and not re.fullmatch(r"[a-zA-Z]{2,3}(?:[-_]\w+)?", typed):
        raise ValueError("not a language code such as ro, en, da or sv")
    return re.split("[-_]", typed)[0].lower()


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    query: str = Field(
        description='Keywords, a "phrase in quotes" or a whole question, and perhaps site:DOMAIN.'
    )
    limit: Annotated[int, AfterValidator(lambda n: min(n, MOST_RESULTS))] = Field(default=10, gt=0)
    offset: int = Field(default=0, ge=0, le=MOST_SKIPPED, description="How many results to skip.")
    length: Annotated[int, AfterValidator(lambda n: min(n, LONGEST_QUOTE))] = Field(
        default=QUOTE_LENGTH, gt=0, description="The most characters in a quote."
    )
    site: Annotated[str, AfterValidator(_hosts)] = Field(
        default="",
        description="Only these domains and their subdomains, separated by spaces or commas.",
    )
    since: date | None = Field(default=None, description="Only pages dated on or after this day.")
    until: date | None = Field(default=None, description="Only pages dated on or before this day.")
    language: Annotated[str, AfterValidator(_language)] = Field(
        default="", description="Such as ro or en."
    )


@dataclass(frozen=True)
class Query:
    text: str
    """Without its operators."""
    sites: str
    phrases: list[str]
    language: str | None
    """Of a question or sentence. Keywords have none."""
    weights: dict[str, float]
    """The folded words to look for, in order, and how much each counts."""

    @classmethod
    def parse(cls, typed: str) -> "Query":
        sites = []

        def take_site(found: re.Match[str]) -> str:
            with suppress(BadAddress):
                if found[2]:
                    sites.append(_hosts(found[2]))
                    return ""
            return found[0]

        typed = typed[:MOST_CHARACTERS].encode(errors="replace").decode()
        text = " ".join(_SITE.sub(take_site, typed).split()[:MOST_WORDS])
        phrases = list(filter(words, _QUOTED.findall(text)))
        found = list(_without_characters(spellings(_QUESTION_MARK.sub(r"\1", text))))
        language = _language_by_filler([word for word, *_ in found])
        return cls(text, " ".join(sites), phrases, language, _weights(found, language))

    @property
    def terms(self) -> set[int]:
        return {term(word, language) for word in self.weights for language in LANGUAGES}

    def in_english(self, word: str) -> list[int]:
        """What a word of a Romanian question may be on an English page, likeliest first."""
        is_romanian = self.language == "ro" and word.isalpha()
        return [term(each, "en") for each in romanian.cognates(word)] if is_romanian else []


def _weights(found: list[list[str]], language: str | None) -> dict[str, float]:
    filler = set(_FILLER[language].split()) - {"|"} if language else set()
    weights: dict[str, float] = {}
    for word, *parts in [each for each in found if each[0] not in filler] or found:
        weights |= {part: _PART for part in parts if part not in weights} | {word: 1}
    return dict(list(weights.items())[: 2 * MOST_WORDS])


def _without_characters(found: list[list[str]]) -> Iterator[list[str]]:
    """Single characters of unspaced text are on nearly every page, so its pairs stand alone."""
    before = ""
    for word, *parts in found:
        if len(word) == 2 and parts == [word[0]] and word.isalpha():
            yield [before := word]
        elif word == before[1:]:
            before = ""
        else:
            yield [word, *parts]


def _language_by_filler(found: list[str]) -> str | None:
    """One language's small word is another's subject ("care", "man"), so it takes two of them, or
    a question word at the start, to tell.
    """
    counts = {}
    for language, filler in _FILLER.items():
        asks = len(found) > 2 and found[0] in filler.partition("|")[0].split()
        counts[language] = len(set(filler.split()).intersection(found)) + asks
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] > 1 else None
