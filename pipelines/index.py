"""Puts codai's pages into the search index."""

from kodybot.codai import index
from kodybot.codai.items import IndexedPage
from kodybot.downloader.runtime import Component
from kodybot.items.base import Item


class IndexPipeline(Component):
    async def process_item(self, item: Item) -> Item:
        if isinstance(item, IndexedPage):
            await self.runtime.index.run(index.put, index.analyse(item))
        return item
