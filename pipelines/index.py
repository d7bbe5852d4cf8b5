"""Puts codai's pages into the search index."""

from kodybot.codai import index
from kodybot.codai.items import IndexedPage
from kodybot.downloader.runtime import Component
from kodybot.items.base import Item
from kodybot.storage.transaction import Transaction
from kodybot.tasks.base import Task


class IndexPipeline(Component):
    async def process_item(self, item: Item) -> Item:
        if isinstance(item, IndexedPage):
            await self.runtime.index.run(self._put, index.analyse(item))
        return item

    def _put(self, tx: Transaction, batch: list[index.Analysed]) -> None:
        """A block that this does not see waits for the transaction, and then removes the page."""
        task = self.crawler.spider
        assert isinstance(task, Task)
        self.runtime.blocks.refresh()
        index.put(tx, [each for each in batch if not task.keeper.block_on(each.page)])
