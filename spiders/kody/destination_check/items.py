"""What the destination check keeps."""

from dataclasses import dataclass, field
from typing import Annotated

from kodybot.items.base import Item, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.items.links import Hop
from kodybot.kody.items import Price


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
    notes: Annotated[list[Reason], Max(10)] = field(default_factory=list)
    changes: Annotated[list[Reason], Max(10)] = field(default_factory=list)
    checked_at: Word
    previous_check: Word | None = None

    def label(self) -> str:
        if self.reachable:
            return "changed" if self.changes else "reachable"
        return "unknown" if self.reachable is None else "unreachable"

    def summary(self) -> str:
        return " · ".join((*self.changes, self.reason, *map(str, self.prices[:1]), *self.notes))
