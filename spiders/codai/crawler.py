from collections.abc import AsyncIterator

from scrapy.http import Response

from kodybot.errors import Excluded
from kodybot.items.codai import IndexedPage, Unchanged
from kodybot.policy import CODAI
from kodybot.reading.article import take_article
from kodybot.schedule import EVERY_HOUR, Schedule
from kodybot.search import index
from kodybot.tasks.crawling import CrawlingTask
from kodybot.web.answers import header_lines
from kodybot.web.directives import Directives


class Crawler(CrawlingTask):
    """Crawls sites into the search index, and revisits the pages that are due."""

    name = "codai_crawler"
    policy = CODAI.but(keeps=(IndexedPage, Unchanged))
    schedule = Schedule(hours=EVERY_HOUR, minute=5, needs="seed")
    may_overlap = True

    async def visit(self, url: str) -> AsyncIterator[IndexedPage | Unchanged]:
        if self.is_sitemap(url):
            await self.read_sitemap(url)
            return
        item = self.read(url, await self.fetch_if_changed(url))
        if isinstance(item, IndexedPage):
            await self.refuse_copy(item)
        yield item

    def read(self, url: str, response: Response) -> IndexedPage | Unchanged:
        page = None if response.status == 304 else self.page_in(response)
        headers, now = header_lines(response), self.runtime.now()
        directives = Directives.read(self.token, headers, page.meta if page else ())
        if page and not directives.nofollow:
            self.follow(url, page)
        # These can be withdrawn while the page stays the same, and a 304 would hide that.
        outside = self.trails[url].objection or Directives.read(self.token, headers).objection_at(
            now
        )
        if not outside:
            self.remember(url, response)
        if objection := outside or directives.objection_at(now):
            raise Excluded(objection, response.status)
        if not page:
            self.runtime.index.tell(index.confirm, (response.url, directives))
            return Unchanged(url=url, final_url=response.url)
        self.note_canonical(url, page, headers)
        return take_article(page, url, response.status, directives)
