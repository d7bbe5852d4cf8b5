"""How a run from the command line ended: its exit code, its record and its alerts."""

import asyncio
import logging
from collections import Counter

from scrapy import signals
from scrapy.crawler import Crawler

from kodybot.downloader.runtime import Runtime
from kodybot.errors import FAILED, FINDINGS
from kodybot.items.base import Item
from kodybot.operations.alerts import send_alerts
from kodybot.storage import runs

_EXIT_CODES = {"done": 0, "findings": FINDINGS, "stopped": FAILED, "failed": FAILED}


class Outcome(logging.Handler):
    """It listens to the log, as Scrapy only logs a failure in a pipeline or an export."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(logging.ERROR)
        self._crawler, self._runtime = crawler, Runtime.of(crawler)
        self._runtime.records_run = True
        self._error: str | None = None
        self._counts: Counter[str] = Counter()
        crawler.signals.connect(self._count, signals.item_scraped)
        logging.root.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        # The rest of the message may name an address, and a record outlives a block.
        self._error = self._error or f"an error in {record.name}; see the run's log"

    def conclude(self, run: asyncio.Task[None]) -> int:
        """The exit code. Raises what stopped the run, if that has a message for the user."""
        stopped = not run.done() or run.cancelled()
        if not stopped:
            run.result()
        failure = self._runtime.failure
        if failure or self._error or self._runtime.network.failure:
            state = "failed"
        elif stopped or self._crawler.stats.get_value("finish_reason") == "shutdown":
            state = "stopped"
        else:
            state = (
                "findings" if getattr(self._crawler.spider, "reached_fail_on", False) else "done"
            )
        try:
            self._record(state, str(failure or "") or self._runtime.network.failure or self._error)
        finally:
            if failure:
                raise failure
        return _EXIT_CODES[state]

    def _count(self, item: Item) -> None:
        self._counts[item.label()] += 1

    def _record(self, state: str, error: str | None) -> None:
        database = self._runtime.state.database
        with database.writing() as tx:
            runs.end(tx, self._runtime.run_id, state, self._counts, error)
        send_alerts(database, self._runtime.run_id)
        database.close()
