"""What codai keeps and shows."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.utils.terminal import count

QUOTE_LENGTH, LONGEST_QUOTE = 300, 2000
INDEXED_LENGTH, FETCHED_LENGTH = 60_000, 500_000
IN_THE_INDEX = ("title", "text", "quote")
"""These go when their page leaves the index, so they are stored nowhere else."""


@dataclass(kw_only=True)
class IndexedPage(Item):
    kind: str = kind("page")
    final_url: Url
    """The address that it is indexed under."""
    status: int
    title: Line
    text: Annotated[str, Max(INDEXED_LENGTH)]
    language: Word
    published_at: Word | None
    modified_at: Word | None = None
    """When the page itself says that it last changed."""
    max_snippet: int | None = None
    unavailable_after: Word | None = None

    def label(self) -> str:
        return "indexed"

    def summary(self) -> str:
        return self.title


@dataclass(kw_only=True)
class Rechecked(Item):
    """The page still exists, and the index has it as it is now."""

    kind: str = kind("checked")
    final_url: Url
    status: int
    changed: bool

    def label(self) -> str:
        return "moved" if self.final_url != self.url else "updated" if self.changed else "unchanged"

    def summary(self) -> str:
        return f"to {self.final_url}" if self.final_url != self.url else ""


@dataclass(kw_only=True)
class Result(Item):
    kind: str = kind("result")
    title: Line
    quote: Annotated[str, Max(LONGEST_QUOTE)]
    language: Word
    published_at: Word | None
    changed_at: Word
    fetched_at: Word
    verified_at: Word
    """When the site last confirmed the text that the quote is from."""
    verified: bool | None = None
    """Whether that is as recent as the caller asked. Null if they did not ask."""

    def label(self) -> str:
        return "not verified" if self.verified is False else "verified"

    def summary(self) -> str:
        return ": ".join(filter(None, (self.title, self.quote)))


@dataclass(kw_only=True)
class FetchedPage(Item):
    kind: str = kind("page")
    final_url: Url
    status: int
    content_type: Line
    title: Line
    text: Annotated[str, Max(FETCHED_LENGTH)]
    truncated: bool

    def label(self) -> str:
        return "read"

    def summary(self) -> str:
        return " · ".join(filter(None, (self.title, count(len(self.text.split()), "word"))))
