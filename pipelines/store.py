"""Stores each task's latest result for an address."""

from itemadapter import ItemAdapter

from kodybot.downloader.runtime import Component
from kodybot.items.base import Item
from kodybot.storage import results
from kodybot.tasks.base import Task
from kodybot.web.urls import BadAddress, normalise, site_of


class StorePipeline(Component):
    async def process_item(self, item: Item) -> Item:
        task = self.crawler.spider
        if isinstance(task, Task) and task.stores_results:
            try:
                site = site_of(normalise(item.url))
            except BadAddress:
                return item
            # Only a `skipped` item gets this far, and even that is not kept for a blocked address.
            if self.runtime.blocks.find(task.policy.bot, item.url):
                return item
            row = {"url": item.url, "kind": item.kind, "task": task.name, "site": site}
            await self.runtime.state.run(results.save, {**row, "item": ItemAdapter(item).asdict()})
        return item
