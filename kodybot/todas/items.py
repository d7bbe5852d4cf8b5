"""What TodasBot's owner's parts keep besides findings."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.items.links import Hop
from kodybot.policy import MAX_REDIRECTS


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
    noindex: bool = False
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
