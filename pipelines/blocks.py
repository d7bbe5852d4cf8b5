"""Keeps what an owner has opted out from being stored or exported."""

import re
from functools import cached_property

from kodybot.items.base import Item, Skipped
from kodybot.runtime import Component
from kodybot.storage.blocks import Blocklist
from kodybot.tasks.base import Task

_IS_ADDRESS = re.compile(r"https?://[^/]+/").match


class BlocksPipeline(Component):
    @cached_property
    def blocks(self) -> Blocklist:
        return Blocklist.of(self.runtime.state.database)

    async def process_item(self, item: Item) -> Item:
        task = self.crawler.spider
        assert isinstance(task, Task)
        if not isinstance(item, Skipped):
            for url in (item.url, getattr(item, "final_url", None)):
                if url and _IS_ADDRESS(url) and (block := self.blocks.find(task.policy.bot, url)):
                    return task.skipped(url=item.url, reason=block.reason)
        return item
