"""Keeps what an owner has opted out from being stored or exported."""

import asyncio

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from kodybot.downloader.runtime import Component
from kodybot.items.base import Item, Skipped
from kodybot.operations.purge import Purge, saved_images
from kodybot.storage.blocks import family_of
from kodybot.tasks.base import Task


class BlocksPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._loose_images: set[str] = set()

    async def process_item(self, item: Item) -> Item:
        task = self.crawler.spider
        assert isinstance(task, Task)
        if not isinstance(item, Skipped):
            for url in (item.url, getattr(item, "final_url", None)):
                if block := self.runtime.blocks.find(task.policy.bot, url):
                    images = saved_images(ItemAdapter(item).asdict().get("images"))
                    self._loose_images.update(file for _, file in images)
                    return task.skipped(url=item.url, reason=block.reason)
        return item

    async def close_spider(self) -> None:
        """Purges again for the blocks that came during the run.

        A long visit may have read a page before the block, and stored what it found after the
        command's own purge.
        """
        task = self.crawler.spider
        if not isinstance(task, Task) or self.runtime.failure:
            return
        family, state = family_of(task.policy.bot), self.runtime.state
        if arrived := [block for block in self.runtime.blocks.arrived() if block.bot == family]:
            # Jobs commit in order, so this one waits for every write before it.
            await state.run(lambda tx, calls: None, None)
            purge = Purge(self.runtime.config, state.database, family, arrived)
            if await asyncio.to_thread(purge.run, self._loose_images):
                await asyncio.to_thread(purge.scrub)
