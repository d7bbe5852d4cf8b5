from collections.abc import AsyncIterator

from kodybot.browser.rendering import BrowserTask, render
from kodybot.items.browser import NotLoaded, RenderedPage
from kodybot.policy import TODAS
from kodybot.reading.text import lines, visible_copy


class Render(BrowserTask):
    """Loads a page that needs JavaScript, and hands over its text and script errors."""

    name = "todas_render"
    policy = TODAS.but(word="Renderare", renders=True, keeps=(RenderedPage,))
    stores_results = False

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
