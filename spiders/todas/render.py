from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from kodybot.browser.rendering import BrowserTask, render
from kodybot.items.base import Item, Line, Reason, Url, kind
from kodybot.items.limits import Max
from kodybot.parsing.text import lines, visible_copy
from kodybot.policy import TODAS
from kodybot.utils.terminal import count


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


class Render(BrowserTask):
    """Loads a page that needs JavaScript, and hands over its text and script errors."""

    name = "todas_render"
    policy = TODAS.but(word="Renderare", renders=True, keeps=(RenderedPage,))
    withholds = ("title", "text")

    async def visit(self, url: str) -> AsyncIterator[RenderedPage]:
        rendered = await render(self, url)
        yield RenderedPage(
            url=url,
            final_url=rendered.page.url,
            status=rendered.status,
            title=rendered.page.title,
            text="\n".join(lines(visible_copy(rendered.page))),
            script_errors=rendered.script_errors,
            not_loaded=[NotLoaded(*each) for each in rendered.not_loaded.items()],
        )
