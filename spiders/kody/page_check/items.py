"""What the page check keeps."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.kody.items import Heading, Image


@dataclass
class LinkInText:
    url: Url
    text: Line
    sentence: Annotated[str, Max(400)] = ""
    verdict: Word = "unknown"
    status: int | None = None
    reason: Reason | None = None


@dataclass(kw_only=True)
class PageCheck(Item):
    """Of `text`, `headings`, `images` and `links`, only the task's own is filled in."""

    kind: str = kind("page_check")
    final_url: Url = ""
    task: Word = ""
    applies: bool | None
    reason: Reason
    text: Annotated[str, Max(1000)] | None = None
    headings: Annotated[list[Heading], Max(100)] | None = None
    images: Annotated[list[Image], Max(100)] | None = None
    links: Annotated[list[LinkInText], Max(100)] | None = None

    def label(self) -> str:
        return "unknown" if self.applies is None else "to do" if self.applies else "done"

    def summary(self) -> str:
        dead = [f"“{x.text}” → {x.url}" for x in self.links or () if x.verdict == "dead"]
        shown = [*dead, *(image.url for image in self.images or ())][:3]
        text = self.text and f"“{self.text}”"
        return " · ".join(filter(None, (f"{self.task}: {self.reason}", text, *shown)))
