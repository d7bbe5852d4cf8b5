"""Pipelines such as a user writes."""

from scrapy.exceptions import DropItem


class Shout:
    def process_item(self, item):
        print("saw", vars(item).get("note"), hasattr(item, "text"))
        item.note, item.text = item.note.upper() * 10, "smuggled"
        return item


class Drop:
    def process_item(self, item):
        raise DropItem(f"Not wanted: {item}")
