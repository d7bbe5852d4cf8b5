"""What the watches of platforms and themes report."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.utils.terminal import count

Lines = Annotated[list[Reason], Max(100)]


@dataclass(kw_only=True)
class WatchedSource(Item):
    kind: str = kind("source")
    outcome: Word
    """baseline, unchanged or changed"""

    def label(self) -> str:
        return self.outcome

    def summary(self) -> str:
        return "read for the first time; news starts next time" * (self.outcome == "baseline")


@dataclass(kw_only=True)
class NewEntry(Item):
    """`url` is the feed."""

    kind: str = kind("entry")
    title: Line
    link: Url | None
    published: Word | None
    excerpt: Reason

    def label(self) -> str:
        return f"new {self.kind}"

    def summary(self) -> str:
        return " · ".join(filter(None, (self.title, self.link)))


@dataclass(kw_only=True)
class NewRelease(NewEntry):
    kind: str = kind("release")
    tag: Line
    prerelease: bool


@dataclass(kw_only=True)
class PageChange(Item):
    kind: str = kind("change")
    title: Line
    lines_added: int
    lines_removed: int
    added: Lines
    removed: Lines

    def label(self) -> str:
        return "page change"

    def summary(self) -> str:
        sizes = f"{count(self.lines_added, 'line')} added, {self.lines_removed} removed"
        shown = (
            *(f"+ {x[:100]}" for x in self.added[:2]),
            *(f"− {x[:100]}" for x in self.removed[:2]),
        )
        return " · ".join((sizes, *shown))


@dataclass
class Incident:
    title: Line
    service: Word
    impact: Word
    begin: Word
    end: Word | None
    link: Url | None


@dataclass(kw_only=True)
class AlertCheck(Item):
    kind: str = kind("alert")
    date: Word
    incident: bool | None
    incidents: Annotated[list[Incident], Max(50)]
    reason: Reason | None

    def label(self) -> str:
        return {True: "incident", False: "no incident", None: "unknown"}[self.incident]

    def summary(self) -> str:
        listed = (
            f"{each.service}: {each.title} ({each.begin[:10]} to {(each.end or 'now')[:10]})"
            for each in self.incidents
        )
        return " · ".join(filter(None, (self.date, *listed, self.reason)))
