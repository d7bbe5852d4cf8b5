"""Puts codai's pages into the search index."""

from kodybot.items.base import Item
from kodybot.items.codai import IndexedPage
from kodybot.runtime import Component
from kodybot.search import index


class IndexPipeline(Component):
    async def process_item(self, item: Item) -> Item:
        if isinstance(item, IndexedPage):
            await self.runtime.index.ask(index.put, index.analyse(item))
        return item
