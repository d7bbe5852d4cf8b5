"""What KodyBot keeps of pages, links and news."""

from dataclasses import dataclass, field
from typing import Annotated

from kodybot import times
from kodybot.items.base import Item, Line, Reason, Skipped, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.output.terminal import count

MOST_PLACES = 100
Places = Annotated[list[Url], Max(MOST_PLACES)]


@dataclass
class Heading:
    level: int
    text: Line


@dataclass
class Link:
    url: Url
    text: Line


@dataclass
class Image:
    url: Url
    alt: Line
    content_type: Word | None = None
    bytes: int | None = None
    file: Annotated[str, Max(4096)] | None = None
    reason: Reason | None = None
    """Why it was not saved."""


@dataclass
class Price:
    amount: Word
    """A decimal number, as text so that it stays exact."""
    currency: Word | None
    source: Word

    def __str__(self) -> str:
        return f"{self.amount} {self.currency or ''}".strip()


@dataclass(kw_only=True)
class AdvertPage(Item):
    kind: str = kind("page")
    final_url: Url
    status: int
    title: Line
    text: Annotated[str, Max(100_000)]
    headings: Annotated[list[Heading], Max(200)]
    images: Annotated[list[Image], Max(200)]
    buttons: Annotated[list[Line], Max(100)]
    links: Annotated[list[Link], Max(1000)]
    prices: Annotated[list[Price], Max(50)]
    read_by: Word = "direct"
    """vendor or direct"""
    reason: Reason | None = None
    """Why the vendor did not read it, if there is one."""

    def label(self) -> str:
        return "read"

    def summary(self) -> str:
        price = map(str, self.prices[:1])
        parts = {"word": len(self.text.split()), "image": len(self.images), "link": len(self.links)}
        counts = ", ".join(count(number, noun) for noun, number in parts.items())
        return " · ".join(filter(None, (self.title, *price, counts, self.reason)))


@dataclass(kw_only=True)
class LinkAnswer(Item):
    kind: str = kind("link")
    verdict: Word
    """alive, redirected, dead or unknown"""
    status: int | None = None
    location: Url | None = None
    reason: Reason | None = None
    checked_at: Word
    stored: bool = False
    """The link was asked earlier this week, and this is what it answered then."""
    age_seconds: int = 0
    found_on: Places = field(default_factory=list)
    """In a review, the customer's pages that it stands on."""

    def label(self) -> str:
        return self.verdict

    def summary(self) -> str:
        answer = f"{self.status} to {self.location}" if self.location else self.reason
        age = f" (stored answer, {times.age(self.age_seconds)} old)" if self.stored else ""
        return f"{answer or f'it answered {self.status}'}{age}{_places(self.found_on)}"


@dataclass(kw_only=True)
class UncheckedLink(Skipped):
    verdict: Word = "unknown"
    found_on: Places = field(default_factory=list)

    def summary(self) -> str:
        return f"{self.reason}{_places(self.found_on)}"


@dataclass(kw_only=True)
class Article(Item):
    kind: str = kind("article")
    feed: Url
    title: Line
    published_at: Word | None = None
    """In UTC. None where no whole date is stated."""
    summary_text: Annotated[str, Max(1000)] = ""
    text: Annotated[str, Max(60_000)] | None = None
    reason: Reason | None = None
    """Why there is no text."""

    def label(self) -> str:
        return "new"

    def summary(self) -> str:
        return " · ".join(filter(None, (self.title, (self.published_at or "")[:10], self.reason)))


def _places(pages: list[str]) -> str:
    others = f" and {count(len(pages) - 1, 'other page')}" if pages[1:] else ""
    return f"; on {pages[0]}{others}" if pages else ""
