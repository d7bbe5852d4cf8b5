"""What KodyBot's checks keep. None of them has a field for a page's whole text."""

from dataclasses import dataclass, field
from typing import Annotated

from kodybot import times
from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.kody import Heading, Image, Price
from kodybot.items.limits import Max

Notes = Annotated[list[Reason], Max(10)]
Signals = Annotated[list[Word], Max(4)]


@dataclass
class Hop:
    url: Url
    status: int


@dataclass(kw_only=True)
class Destination(Item):
    kind: str = kind("destination")
    final_url: Url
    status: int | None = None
    reachable: bool | None
    reason: Reason
    chain: Annotated[list[Hop], Max(11)] = field(default_factory=list)
    """Each address that was asked, the last one included."""
    prices: Annotated[list[Price], Max(50)] = field(default_factory=list)
    last_price: Price | None = None
    """The main price when the page could last be read, so that an outage hides no change."""
    notes: Notes = field(default_factory=list)
    changes: Notes = field(default_factory=list)
    checked_at: Word
    previous_check: Word | None = None

    def label(self) -> str:
        if self.reachable:
            return "changed" if self.changes else "reachable"
        return "unknown" if self.reachable is None else "unreachable"

    def summary(self) -> str:
        return " · ".join((*self.changes, self.reason, *map(str, self.prices[:1]), *self.notes))


@dataclass
class RobotAccess:
    name: Word
    operator: Word
    purpose: Word
    access: Word
    """allowed, partly allowed, shut out or unknown"""
    content_signal: Signals


@dataclass(kw_only=True)
class AiAccess(Item):
    kind: str = kind("ai_access")
    robots: Annotated[list[RobotAccess], Max(100)]
    content_signal: Signals
    """For the robots that no group names, such as "ai-train=no"."""
    llms_txt: bool | None
    reason: Reason
    advice: Notes

    def label(self) -> str:
        return "examined"

    def summary(self) -> str:
        groups: dict[str, list[str]] = {}
        for robot in self.robots:
            groups.setdefault(robot.access, []).append(robot.name)
        parts = [
            f"{access}: {', '.join(names) if len(names) < 6 else f'{len(names)} robots'}"
            for access, names in sorted(groups.items(), reverse=True)
        ]
        return " · ".join((*parts, *self.content_signal, self.reason, *self.advice))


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


@dataclass
class LinkInText:
    url: Url
    text: Line
    sentence: Annotated[str, Max(400)] = ""
    verdict: Word = "unknown"
    status: int | None = None
    reason: Reason | None = None


@dataclass(kw_only=True)
class PageCheck(Item):
    """Of `text`, `headings`, `images` and `links`, only the task's own is filled in."""

    kind: str = kind("page_check")
    final_url: Url = ""
    task: Word = ""
    applies: bool | None
    reason: Reason
    text: Annotated[str, Max(1000)] | None = None
    headings: Annotated[list[Heading], Max(100)] | None = None
    images: Annotated[list[Image], Max(100)] | None = None
    links: Annotated[list[LinkInText], Max(100)] | None = None

    def label(self) -> str:
        return "unknown" if self.applies is None else "to do" if self.applies else "done"

    def summary(self) -> str:
        dead = [f"“{x.text}” → {x.url}" for x in self.links or () if x.verdict == "dead"]
        shown = [*dead, *(image.url for image in self.images or ())][:3]
        text = self.text and f"“{self.text}”"
        return " · ".join(filter(None, (f"{self.task}: {self.reason}", text, *shown)))
