"""Shows a run to a person: a progress line, then a short result. Under cron, only what is wrong."""

import asyncio
import logging
import shutil
import sys
import time
from collections import Counter

from scrapy import signals
from scrapy.crawler import Crawler

from kodybot.downloader.runtime import Component
from kodybot.items.base import Item
from kodybot.tasks.base import Task
from kodybot.utils.terminal import count, plain

logger = logging.getLogger(__name__)

ALWAYS_SHOW = "SHOW_RESULT"
"""The setting that prints the result even without a terminal."""

_SHOWN_PER_LABEL = 8
_ENDINGS = {"finished": "", "failed": ", failed", "shutdown": ", stopped early"}
_CLEAR_LINE = "\r\x1b[K"


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._interactive = sys.stderr.isatty()
        self._started = time.monotonic()
        self._labels: Counter[str] = Counter()
        self._examples: dict[str, list[tuple[str, str]]] = {}
        self._ticker: asyncio.Task[None] | None = None
        crawler.signals.connect(self.opened, signals.spider_opened)
        crawler.signals.connect(self.kept, signals.item_scraped)
        crawler.signals.connect(self.closed, signals.spider_closed)

    def opened(self) -> None:
        # Items written to the same terminal would run into the progress line.
        to_terminal = sys.stdout.isatty() and "stdout:" in self.crawler.settings.getdict("FEEDS")
        if self._interactive and not to_terminal:
            self._ticker = asyncio.get_event_loop().create_task(self._tick())

    def kept(self, item: Item, spider: Task) -> None:
        label = item.label()
        self._labels[label] += 1
        if self._labels[label] <= _SHOWN_PER_LABEL:
            self._examples.setdefault(label, []).append(
                (spider.policy.recorded(item.url), item.summary())
            )

    def closed(self, reason: str) -> None:
        if self._ticker:
            self._ticker.cancel()
        name = self.crawler.spidercls.name
        ending = _ENDINGS.get(reason, f", stopped early: {reason}")
        is_scheduled = getattr(self.crawler.spidercls, "schedule", None)
        empty = "nothing was due" if is_scheduled else "no results"
        headline = f"{name}: {self._tally() or empty} ({self._elapsed()}{ending})"
        if self._interactive:
            sys.stderr.write(
                _CLEAR_LINE + "\n".join((*self._result(), headline, *self._hint(), ""))
            )
        elif self.crawler.settings.getbool(ALWAYS_SHOW):
            print(*self._result(), headline, sep="\n", file=sys.stderr)
        elif list(self._labels) == ["skipped"]:
            url, why = next(iter(self._examples.values()))[0]
            logger.warning("%s read nothing. %s: %s", name, url, plain(why))
        elif reason not in ("finished", "failed"):
            logger.warning("%s", headline)
        else:
            logger.info("%s", headline)

    async def _tick(self) -> None:
        while True:
            total = getattr(self.crawler.spider, "total", 0)
            done = f"{self._labels.total()} of {total}" if total else f"{self._labels.total()} done"
            line = " · ".join(filter(None, (done, self._tally(), self._elapsed())))
            width = shutil.get_terminal_size().columns - 1
            # The cursor goes back to the start, so that a log line overwrites this one.
            sys.stderr.write(f"{_CLEAR_LINE}{line[:width]}\r")
            sys.stderr.flush()
            await asyncio.sleep(0.5)

    def _result(self) -> list[str]:
        lines = []
        width = max(map(len, self._labels), default=0)
        for label, examples in self._examples.items():
            for url, summary in examples:
                lines.append(f"{label:<{width}}  {plain(url)}")
                if summary:
                    lines.append(f"{'':<{width}}    {plain(summary)}")
            if more := self._labels[label] - len(examples):
                lines.append(f"{label:<{width}}  … and {count(more, 'other')}")
        return [*lines, ""] if lines else []

    def _hint(self) -> list[str]:
        if feeds := self.crawler.settings.getdict("FEEDS"):
            return [f"Written to {uri}" for uri in map(str, feeds) if uri != "stdout:"]
        task = self.crawler.spider
        if self._labels:
            again = f", or: scrapy results --run {self.runtime.run_id} --json"
            stores = isinstance(task, Task) and task.stores_results
            return [f"For every field, add -O results.jsonl (or .csv){again if stores else '.'}"]
        if isinstance(task, Task) and task.is_scheduled_job and task.how_to_register:
            return [f"Name addresses with -a url=, or register some: {task.how_to_register}"]
        return []

    def _tally(self) -> str:
        return ", ".join(f"{number:,} {label}" for label, number in self._labels.most_common())

    def _elapsed(self) -> str:
        return f"{time.monotonic() - self._started:.0f} s"
