"""Keeps what an owner has opted out from being stored or exported."""

import asyncio
from contextlib import suppress

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from kodybot.downloader.runtime import Component
from kodybot.errors import StorageError
from kodybot.items.base import Item, Skipped
from kodybot.operations import images
from kodybot.operations.purge import Purge
from kodybot.storage.blocks import family_of
from kodybot.tasks.base import Task

_SWEEP_EVERY = 5


class BlocksPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._loose_images: set[str] = set()

    async def open_spider(self) -> None:
        self._sweeping = asyncio.create_task(self._keep_sweeping())

    async def process_item(self, item: Item) -> Item:
        task = self.crawler.spider
        assert isinstance(task, Task)
        if not isinstance(item, Skipped) and (block := task.keeper.block_on(item)):
            saved = images.saved_in(ItemAdapter(item).asdict().get("images"))
            self._loose_images.update(file for _, file in saved)
            return task.skipped(url=item.url, reason=block.reason, run=item.run)
        return item

    async def close_spider(self) -> None:
        """Purges again for the blocks that came during the run.

        A long visit may have read a page before the block, and stored what it found after the
        command's own purge.
        """
        self._sweeping.cancel()
        task = self.crawler.spider
        if not isinstance(task, Task) or self.runtime.failure:
            return
        family, state = family_of(task.policy.bot), self.runtime.state
        if arrived := [block for block in self.runtime.blocks.arrived() if block.bot == family]:
            await state.drain()
            purge = Purge(self.runtime.config, state.database, family, arrived)
            if await asyncio.to_thread(purge.run, self._loose_images):
                await asyncio.to_thread(purge.scrub)
        await self._sweep()

    async def _keep_sweeping(self) -> None:
        while True:
            with suppress(StorageError):
                await self._sweep()
            await asyncio.sleep(_SWEEP_EVERY)

    async def _sweep(self) -> None:
        """Whatever the task is: a block that was given on another machine reaches this one so."""
        config = self.runtime.config
        if images.folder_of(config).is_dir():
            await asyncio.to_thread(images.catch_up, config, self.runtime.state.database)
