"""Lets through only the item types that the task declares, each field within its limit."""

from kodybot.downloader.runtime import Component
from kodybot.errors import UndeclaredItem
from kodybot.items.base import Item
from kodybot.tasks.base import Task


class AllowedFieldsPipeline(Component):
    async def process_item(self, item: object) -> Item:
        task = self.crawler.spider
        if not isinstance(task, Task):
            raise UndeclaredItem("only a task may keep anything")
        return task.keeper.allowed(item)
