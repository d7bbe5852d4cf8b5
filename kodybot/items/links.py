"""What a link answered."""

from dataclasses import dataclass, field
from typing import Annotated

from kodybot.items.base import Item, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.utils import times
from kodybot.utils.terminal import count

MOST_PLACES = 100
Places = Annotated[list[Url], Max(MOST_PLACES)]


def on_pages(pages: list[str]) -> str:
    others = f" and {count(len(pages) - 1, 'other page')}" if pages[1:] else ""
    return f"; on {pages[0]}{others}" if pages else ""


@dataclass
class Hop:
    url: Url
    status: int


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
        return f"{answer or f'it answered {self.status}'}{age}{on_pages(self.found_on)}"
