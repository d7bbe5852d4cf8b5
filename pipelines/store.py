"""Stores each item, so that `scrapy results` can give it back."""

from kodybot.downloader.runtime import Component
from kodybot.items.base import Item
from kodybot.tasks.base import Task
from kodybot.tasks.keeping import already_stored, store


class StorePipeline(Component):
    async def process_item(self, item: Item) -> Item:
        task = self.crawler.spider
        assert isinstance(task, Task)
        if not already_stored.get() and task.keeper.stores:
            await self.runtime.state.run(store, (task.keeper, item))
        return item
