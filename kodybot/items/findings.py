"""Something wrong with a page, with its evidence and its fix."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max

Severity = Literal["info", "warning", "error", "critical"]
SEVERITIES: tuple[str, ...] = get_args(Severity)
ADVICE = "info"
"""Worth knowing, and never counted as something to fix."""
MOST_PAGES = 100
OUTAGE, AI_SHUT_OUT = "outage", "robots.txt shuts AI robots out"
"""Causes that both KodyBot and TodasBot can see. They are stored, so they cannot change."""


@dataclass(kw_only=True)
class Finding(Item):
    """One cause. `url` is the page that it is about, or one of them."""

    kind: str = kind("finding")
    check: Word
    """A stable id, such as price-differs."""
    severity: Word
    message: Line
    evidence: Annotated[str, Max(700)]
    fix: Reason
    state: Word = "new"
    """new, open or resolved"""
    about: Line = ""
    """Tells apart the findings of one check on one page, such as two dead links."""
    first_seen: Word | None = None
    pages: Annotated[list[Url], Max(MOST_PAGES)] = field(default_factory=list)
    page_count: int = 1

    def label(self) -> str:
        return "resolved" if self.state == "resolved" else self.severity

    def summary(self) -> str:
        pages = f", on {self.page_count:,} pages" if self.page_count > 1 else ""
        return f"{self.message} ({self.check}, {self.state}{pages})"


@dataclass(kw_only=True)
class Case(Finding):
    """What one check found on one page."""

    cause: Reason = ""
    """The same for the cases that one repair would mend."""
    status: int | None = None
    """Where the trouble is that the address does not open: what it answered, or 0 for nothing."""
    seen_at: float | None = None
    """For a stored answer: when it was given."""
