"""Stores each item, so that `scrapy results` can give it back."""

from kodybot.downloader.runtime import Component
from kodybot.items.base import Item
from kodybot.storage import results
from kodybot.tasks.base import Task
from kodybot.tasks.keeping import already_stored


class StorePipeline(Component):
    async def process_item(self, item: Item) -> Item:
        task = self.crawler.spider
        assert isinstance(task, Task)
        if not already_stored.get() and (row := task.keeper.row(item)):
            await self.runtime.state.run(results.save, row)
        return item
