"""What TodasBot keeps: findings and results, never whole pages."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.output.terminal import count
from kodybot.policy import MAX_REDIRECTS


@dataclass
class Hop:
    url: Url
    status: int


@dataclass(kw_only=True)
class RankingPage(Item):
    kind: str = kind("page")
    final_url: Url
    status: int
    redirects: Annotated[list[Hop], Max(MAX_REDIRECTS)]
    title: Line
    text: Annotated[str, Max(0)] = ""
    """Every `page` has this field. Here it stays empty."""
    canonical: Url | None
    indexable: bool
    reason: Reason | None
    """Why the page at `final_url` is not indexable."""
    clicks: int | None = None
    impressions: int | None = None

    def label(self) -> str:
        return "indexable" if self.indexable else "not indexable"

    def summary(self) -> str:
        answers = " → ".join(map(str, (*(hop.status for hop in self.redirects), self.status)))
        ending = f"{answers} at {self.final_url}" if self.redirects else answers
        return " · ".join(filter(None, (ending, self.title, self.reason)))


@dataclass(kw_only=True)
class FactSource(Item):
    kind: str = kind("source")
    final_url: Url
    facts: int
    """How many measures, weights, materials and origins it states."""

    def summary(self) -> str:
        return f"states {count(self.facts, 'fact')}"


@dataclass(kw_only=True)
class CheckedFact(Item):
    """`url` is the source that decided."""

    kind: str = kind("fact")
    type: Word
    name: Word
    value: Line
    claim: Reason
    """The text's sentence."""
    verdict: Word
    source_value: Line | None
    evidence: Reason | None
    """The source's sentence or table row."""
    reason: Reason | None

    def label(self) -> str:
        return self.verdict

    def summary(self) -> str:
        fact = f"{self.name if self.type in ('measure', 'weight') else self.type}: {self.value}"
        return " · ".join(filter(None, (fact, self.evidence and f"“{self.evidence}”", self.reason)))


@dataclass(kw_only=True)
class OffpageResult(Item):
    kind: str = kind("offpage")
    final_url: Url
    client: Url
    links: bool | None
    """Unknown if no link was seen and the retailer page could not be read."""
    change: Word | None
    """new or lost, since last time"""
    link_url: Url | None
    link_text: Line | None
    rel: Line | None
    found_on: Url | None
    names: bool | None
    mention: Line | None
    retailer_page: Url | None
    listed_as_retailer: bool | None
    reason: Reason | None

    def label(self) -> str:
        if self.change:
            return f"{self.change} link"
        if self.links is None:
            return "unknown"
        return "links" if self.links else "names only" if self.names else "no link"

    def summary(self) -> str:
        rel = f" (rel={self.rel})" if self.rel else ""
        listed = {True: "on", False: "missing from"}
        parts = (
            f"“{self.link_text}” → {self.link_url}{rel}" if self.links else self.client,
            self.mention and not self.links and f"“{self.mention}”",
            self.listed_as_retailer is not None
            and f"{listed[self.listed_as_retailer]} {self.retailer_page}",
            self.reason,
        )
        return " · ".join(part for part in parts if part)


@dataclass(kw_only=True)
class Prospect(Item):
    """What an audit from outside covered."""

    kind: str = kind("prospect")
    platform: Word | None
    pages_read: Annotated[list[Url], Max(25)]
    not_looked_at: Annotated[list[Reason], Max(40)]

    def summary(self) -> str:
        read = f"{self.platform or 'unknown platform'}, {count(len(self.pages_read), 'page')} read"
        return f"{read}. Not looked at: {'; '.join(self.not_looked_at)}"
