"""What the two tasks that always use the browser keep."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.output.terminal import count


@dataclass
class NotLoaded:
    url: Url
    reason: Reason


@dataclass(kw_only=True)
class RenderedPage(Item):
    kind: str = kind("page")
    final_url: Url
    status: int
    title: Line
    text: Annotated[str, Max(200_000)]
    script_errors: Annotated[list[Line], Max(20)]
    not_loaded: Annotated[list[NotLoaded], Max(20)]

    def label(self) -> str:
        return "rendered"

    def summary(self) -> str:
        errors = self.script_errors and count(len(self.script_errors), "script error")
        missing = self.not_loaded and f"{count(len(self.not_loaded), 'request')} not loaded"
        parts = (self.title, count(len(self.text.split()), "word"), errors, missing)
        return " · ".join(str(part) for part in parts if part)


@dataclass(kw_only=True)
class Pixel(Item):
    kind: str = kind("pixel")
    final_url: Url
    state: Word
    """sent, silent, waiting_for_consent, not_installed or unknown"""
    sent: bool | None
    loaded: bool
    pixel_id: Annotated[str, Max(64)] | None
    events: Annotated[list[Annotated[str, Max(64)]], Max(20)]
    consent_tool: Word | None
    reason: Reason

    def label(self) -> str:
        return self.state.replace("_", " ")

    def summary(self) -> str:
        return self.reason
