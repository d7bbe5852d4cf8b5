"""What the source check keeps."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.utils import times


@dataclass
class PageRead:
    url: Url
    title: Line


@dataclass(kw_only=True)
class Source(Item):
    kind: str = kind("source")
    site_type: Word
    way_in: Word
    how: Line
    """What the business should do."""
    quote: Line | None = None
    quote_url: Url | None = None
    pages: Annotated[list[PageRead], Max(5)]
    judged_by: Word
    """model or rules"""
    reason: Reason | None = None
    checked_at: Word
    stored: bool = False
    age_seconds: int = 0

    def label(self) -> str:
        return "no way in" if self.way_in == "none found" else "way in"

    def summary(self) -> str:
        quote = self.quote and f"“{self.quote}” ({self.quote_url})"
        age = f"stored answer, {times.age(self.age_seconds)} old" if self.stored else None
        return " · ".join(filter(None, (self.site_type, self.how, quote, self.reason, age)))
