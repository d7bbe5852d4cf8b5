"""What TodasBot's owner's parts keep besides findings."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max


@dataclass(kw_only=True)
class StoreVisit(Item):
    """Shows that a store was looked at, also when nothing is wrong."""

    kind: str = kind("store")
    answers: int
    unread: int
    checks: int
    new: int
    open: int
    resolved: int

    def summary(self) -> str:
        counts = {name: getattr(self, name) for name in ("new", "open", "resolved")}
        found = ", ".join(f"{number} {name}" for name, number in counts.items() if number)
        unread = f" Left unread: {self.unread}." if self.unread else ""
        return f"Checks run: {self.checks}. Findings: {found or 'none'}.{unread}"


@dataclass
class Stated:
    name: Word
    value: Reason


@dataclass(kw_only=True)
class Visibility(Item):
    kind: str = kind("visibility")
    name: Line
    title: Line
    description: Reason
    organization: Annotated[list[Stated], Max(10)]
    social: Annotated[list[Stated], Max(10)]
    changed: Annotated[list[Word], Max(30)]
    """The names of what differs from the last visit."""

    def summary(self) -> str:
        changed = f"changed: {', '.join(self.changed)}" if self.changed else ""
        return " · ".join(filter(None, (self.name, self.description[:120], changed)))


@dataclass(kw_only=True)
class StoreClaim(Item):
    """What the store says on one topic. Without `value`, it says nothing."""

    kind: str = kind("claim")
    topic: Word
    value: Word | None
    quote: Line | None

    def summary(self) -> str:
        return f"{self.topic}: {f'{self.value} (“{self.quote}”)' if self.value else 'not stated'}"


@dataclass(kw_only=True)
class AiClaim(Item):
    kind: str = kind("answer")
    service: Word
    question: Line
    topic: Word | None
    value: Word | None
    quote: Line
    verdict: Word
    """right, wrong or unconfirmed"""
    store_value: Word | None
    store_quote: Line | None
    sources: Annotated[list[Url], Max(50)]

    def label(self) -> str:
        return f"{self.verdict} answer"

    def summary(self) -> str:
        return f"{self.service}: {_comparison(self.topic, self.value, self.store_value)}"


@dataclass(kw_only=True)
class CitedSource(Item):
    """`url` is never fetched. The verdict is on the claim that it was cited for."""

    kind: str = kind("source")
    store: Url
    own: bool
    topic: Word | None
    value: Word | None
    verdict: Word
    store_value: Word | None
    services: Annotated[list[Word], Max(20)]

    def label(self) -> str:
        return f"{self.verdict} source"

    def summary(self) -> str:
        claim = _comparison(self.topic, self.value, self.store_value)
        return f"cited by {', '.join(self.services)} for {claim}"


@dataclass
class Step:
    name: Line
    done: bool | None
    """None if it could not be checked."""


@dataclass(kw_only=True)
class Checklist(Item):
    kind: str = kind("checklist")
    done: int
    total: int
    steps: Annotated[list[Step], Max(30)]

    def summary(self) -> str:
        groups = {
            title: "; ".join(step.name for step in self.steps if step.done is state)
            for title, state in (("To do", False), ("Not checked", None))
        }
        rest = "".join(f" {title}: {names}." for title, names in groups.items() if names)
        return f"{self.done} of {self.total} steps are done.{rest}"


def _comparison(topic: str | None, value: str | None, own: str | None) -> str:
    if not topic:
        return "no figure on returns or shipping"
    return f"{topic} {value}; the store says {own or 'nothing'}"
