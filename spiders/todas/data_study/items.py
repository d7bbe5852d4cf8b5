"""The data study keeps indicators only. Each is true, false, or null for unknown."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Word, kind
from kodybot.items.limits import Max

INDICATORS = ("ai_robots_allowed", "product_data", "llms_txt", "ucp", "sitemap", "policies")
WORDS = {True: "yes", False: "no", None: "unknown"}


@dataclass(kw_only=True)
class Indicators(Item):
    kind: str = kind("indicators")
    platform: Word | None = None
    ai_robots_allowed: bool | None = None
    ai_robots_shut_out: Annotated[list[Word], Max(100)]
    product_data: bool | None = None
    llms_txt: bool | None = None
    ucp: bool | None = None
    sitemap: bool | None = None
    policies: bool | None = None
    reason: Annotated[str, Max(1000)] | None = None
    """Why each unknown is unknown."""

    def label(self) -> str:
        return "store"

    def summary(self) -> str:
        answers = (f"{name} {WORDS[getattr(self, name)]}" for name in INDICATORS)
        return " · ".join((self.platform or "platform unknown", *answers))


@dataclass(kw_only=True)
class Total(Item):
    """One indicator, or one platform, over all stores. `url` is the bot's own page."""

    kind: str = kind("total")
    indicator: Line
    stores: int
    yes: int
    no: int
    unknown: int
    share: float | None
    """Yes, among the stores where it is known."""

    def label(self) -> str:
        return "platform total" if self.indicator.startswith("platform") else "total"

    def summary(self) -> str:
        share = "" if self.share is None else f" ({self.share:.0%} yes)"
        return (
            f"{self.indicator}: {self.yes:,} yes, {self.no:,} no{share}; {self.unknown:,} unknown"
        )
