"""Something wrong with a page, with its evidence and its fix."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from kodybot.items.base import Item, Line, Reason, Word, kind
from kodybot.items.limits import Max

Severity = Literal["info", "warning", "error", "critical"]
SEVERITIES: tuple[str, ...] = get_args(Severity)


@dataclass(kw_only=True)
class Finding(Item):
    """`url` is the page that it is about."""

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

    def label(self) -> str:
        return "resolved" if self.state == "resolved" else self.severity

    def summary(self) -> str:
        return f"{self.message} ({self.check}, {self.state})"
