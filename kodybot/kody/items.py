"""What KodyBot keeps of pages, links and news."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.utils.terminal import count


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
