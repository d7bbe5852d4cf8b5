"""What codai keeps and shows."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Url, Word, kind
from kodybot.items.limits import Max

QUOTE_LENGTH, LONGEST_QUOTE = 300, 2000


@dataclass(kw_only=True)
class IndexedPage(Item):
    kind: str = kind("page")
    final_url: Url
    """The address that it is indexed under."""
    status: int
    title: Line
    text: Annotated[str, Max(60_000)]
    language: Word
    published_at: Word | None

    def label(self) -> str:
        return "indexed"

    def summary(self) -> str:
        return self.title


@dataclass(kw_only=True)
class Unchanged(Item):
    """The site answered 304, so the page was not downloaded again."""

    kind: str = kind("unchanged")
    final_url: Url
    status: int = 304


@dataclass(kw_only=True)
class Result(Item):
    kind: str = kind("result")
    title: Line
    quote: Annotated[str, Max(LONGEST_QUOTE)]
    published_at: Word | None
    fetched_at: Word
