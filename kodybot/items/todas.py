"""What TodasBot keeps: findings and results, never whole pages."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, kind
from kodybot.items.limits import Max
from kodybot.policy import MAX_REDIRECTS


@dataclass
class Hop:
    url: Url
    status: int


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
