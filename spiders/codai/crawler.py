from collections.abc import AsyncIterator

from kodybot.errors import Excluded
from kodybot.items.codai import IndexedPage, Unchanged
from kodybot.policy import CODAI
from kodybot.reading.article import take_article
from kodybot.tasks.frontier import FrontierTask
from kodybot.web.answers import header_lines
from kodybot.web.directives import Directives


class Crawler(FrontierTask):
    """Crawls sites into the search index, and revisits the pages that are due."""

    name = "codai_crawler"
    policy = CODAI.but(keeps=(IndexedPage, Unchanged))

    async def visit(self, url: str) -> AsyncIterator[IndexedPage | Unchanged]:
        response = await self.fetch_if_changed(url)
        page = None if response.status == 304 else self.page_in(response)
        headers = header_lines(response)
        directives = Directives.read(self.token, headers, page.meta if page else ())
        if page and not directives.nofollow:
            self.follow(url, page)
        # A header can be withdrawn while the page stays the same, and a 304 would hide that.
        if not Directives.read(self.token, headers).objection:
            self.remember(url, response)
        if directives.objection:
            raise Excluded(directives.objection, response.status)
        if page:
            yield take_article(page, url, response.status, directives)
        else:
            yield Unchanged(url=url, final_url=response.url)
