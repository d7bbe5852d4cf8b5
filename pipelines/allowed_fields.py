"""Lets through only the item types that the task declares, each field within its limit."""

from kodybot.downloader.runtime import Component
from kodybot.errors import UndeclaredItem
from kodybot.items.base import Item
from kodybot.items.limits import within_limits
from kodybot.tasks.base import Task


class AllowedFieldsPipeline(Component):
    async def process_item(self, item: object) -> Item:
        task = self.crawler.spider
        if not isinstance(task, Task) or type(item) not in task.item_types():
            raise UndeclaredItem(f"the task may not keep a {type(item).__name__}")
        assert isinstance(item, Item)
        return within_limits(item)
