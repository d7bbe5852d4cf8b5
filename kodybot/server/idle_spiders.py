"""Crawls that last as long as the server, so its routes pass the same middlewares as a task."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy import signals
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from kodybot.codai.fetching import FETCH
from kodybot.codai.verified_search import SEARCH
from kodybot.tasks.base import Task


class IdleSpider(Task):
    """Visits nothing of its own accord. It has its spider's name, which the ledger records."""

    stores_results = False
    needs_addresses = False

    def __init__(self, dismissed: asyncio.Event) -> None:
        super().__init__()
        self._dismissed = dismissed

    async def run(self) -> None:
        await self._dismissed.wait()


class Searching(IdleSpider):
    name = "codai_search"
    policy = SEARCH

    def prepare(self) -> None:
        super().prepare()
        self.runtime.index  # noqa: B018


class Fetching(IdleSpider):
    name = "codai_fetch"
    policy = FETCH


@asynccontextmanager
async def idling(settings: Settings, task: type[IdleSpider]) -> AsyncIterator[Task]:
    runner = AsyncCrawlerRunner(settings)
    crawler = runner.create_crawler(task)
    dismissed, started = asyncio.Event(), asyncio.get_running_loop().create_future()

    def note_start() -> None:
        started.set_result(None)

    crawler.signals.connect(note_start, signals.engine_started)
    crawl = runner.crawl(crawler, dismissed=dismissed)
    try:
        await asyncio.wait([crawl, started], return_when=asyncio.FIRST_COMPLETED)
        if crawl.done():
            crawl.result()
        assert isinstance(crawler.spider, Task)
        yield crawler.spider
    finally:
        dismissed.set()
        await crawl
