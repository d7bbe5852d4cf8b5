"""What KodyBot keeps."""

from dataclasses import dataclass
from typing import Annotated

from kodybot import times
from kodybot.items.base import Item, Line, Reason, Skipped, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.output.terminal import count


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

    def label(self) -> str:
        return "read"

    def summary(self) -> str:
        price = [f"{main.amount} {main.currency or ''}".strip() for main in self.prices[:1]]
        parts = {"word": len(self.text.split()), "image": len(self.images), "link": len(self.links)}
        counts = ", ".join(count(number, noun) for noun, number in parts.items())
        return " · ".join(filter(None, (self.title, *price, counts)))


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

    def label(self) -> str:
        return self.verdict

    def summary(self) -> str:
        answer = f"{self.status} to {self.location}" if self.location else self.reason
        age = f" (stored answer, {times.age(self.age_seconds)} old)" if self.stored else ""
        return f"{answer or f'it answered {self.status}'}{age}"


@dataclass(kw_only=True)
class UncheckedLink(Skipped):
    verdict: Word = "unknown"
