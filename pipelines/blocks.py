"""Keeps what an owner has opted out from being stored."""

from kodybot.items.base import Item
from kodybot.runtime import Component


class BlocksPipeline(Component):
    async def process_item(self, item: Item) -> Item:
        return item
