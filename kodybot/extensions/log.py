"""Log lines that name an item or a request, and never hold what is in it."""

import logging
from typing import Any, Self

from scrapy import Request, Spider, logformatter
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.logformatter import LogFormatterResult

from kodybot.errors import StorageError, UndeclaredItem
from kodybot.items.base import Item, Skipped
from kodybot.tasks.base import Task


class LogFormatter(logformatter.LogFormatter):
    def __init__(self, debug: bool) -> None:
        self._debug = debug

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG))

    def crawled(self, request: Request, response: Response, spider: Spider) -> Any:
        return _line(logging.DEBUG, f"{response.status} for {request}") if self._debug else None

    def scraped(self, item: Any, response: Any, spider: Spider) -> Any:
        if isinstance(item, Skipped):
            return _line(logging.INFO, f"{_name(item, spider)}: {item.reason}")
        return _line(logging.DEBUG, _name(item, spider)) if self._debug else None

    def dropped(
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult:
        if isinstance(exception, UndeclaredItem):
            return _line(logging.ERROR, f"Dropped an item: {exception}")
        # The message of a user's own pipeline often quotes the item.
        return _line(logging.INFO, f"A pipeline dropped {_name(item, spider)}")

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> Any:
        # The task reports a storage error, once, as it stops.
        level = logging.DEBUG if isinstance(exception, StorageError) else logging.ERROR
        return _line(level, f"Could not keep {_name(item, spider)}")


def _name(item: Any, spider: Spider) -> str:
    if isinstance(item, Item) and isinstance(spider, Task):
        return f"{item.kind} {spider.policy.recorded(item.url)}"
    return "an item"


def _line(level: int, message: str) -> LogFormatterResult:
    return {"level": level, "msg": "%s", "args": (message,)}
