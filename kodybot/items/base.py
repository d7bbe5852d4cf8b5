"""What every item has."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Annotated, Any, Self

from kodybot.errors import Unread
from kodybot.items.limits import Max
from kodybot.web.urls import MAX_LENGTH

MAX_RUN_ID = 200

Url = Annotated[str, Max(MAX_LENGTH)]
Word = Annotated[str, Max(40)]
Line = Annotated[str, Max(300)]
Reason = Annotated[str, Max(500)]


def kind(name: str) -> str:
    # A factory, so that each instance carries the value and exporters see it as a field.
    return field(default_factory=lambda: name, init=False)


def kind_of(type_: Any) -> str | None:
    """None for a type that did not get it from `kind()`."""
    factory = next(each for each in fields(type_) if each.name == "kind").default_factory
    return None if factory is MISSING else str(factory())


@dataclass(kw_only=True)
class Item:
    kind: str = field(init=False)
    url: Url
    """The address that was asked for."""
    run: Annotated[str, Max(MAX_RUN_ID)] | None = None
    """The id of the run that kept it."""

    def label(self) -> str:
        """The word that a run's summary counts this item under."""
        return self.kind

    def summary(self) -> str:
        """What a person wants to know of it, in one line."""
        return ""


@dataclass(kw_only=True)
class Skipped(Item):
    """An address that was not read. That says nothing against the page."""

    kind: str = kind("skipped")
    status: int | None = None
    reason: Reason

    @classmethod
    def of(cls, url: str, unread: Unread) -> Self:
        return cls(url=url, reason=unread.reason, status=unread.status)

    def summary(self) -> str:
        return self.reason
