"""What a link answered."""

from dataclasses import dataclass, field

from kodybot.items.base import Item, Reason, Url, Word, kind
from kodybot.kody.items import Places, _places
from kodybot.utils import times


@dataclass
class Hop:
    url: Url
    status: int


MOST_PLACES = 100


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
