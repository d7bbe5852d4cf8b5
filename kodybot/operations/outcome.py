"""How a run from the command line ended: its exit code, its record and its alerts."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from scrapy import signals
from scrapy.crawler import Crawler

from kodybot.downloader.runtime import Runtime
from kodybot.errors import FAILED, FINDINGS, StorageError, WrongCall
from kodybot.items.base import MAX_RUN_ID, Item
from kodybot.operations.alerts import send_alerts
from kodybot.storage import runs
from kodybot.storage.transaction import Transaction

_EXIT_CODES = {"findings": FINDINGS, "stopped": FAILED, "failed": FAILED}


class Outcome(logging.Handler):
    """It listens to the log, as Scrapy only logs a failure in a pipeline or an export."""

    def __init__(self, crawler: Crawler, arguments: Mapping[str, str]) -> None:
        super().__init__(logging.ERROR)
        self._crawler, self._runtime = crawler, Runtime.of(crawler)
        self._names_addresses = any(arguments.get(name) for name in ("url", "urls"))
        self._error: str | None = None
        self._counts: Counter[str] = Counter()
        self._runtime.records_run = True
        if job := arguments.get("_job", "")[: MAX_RUN_ID - 10]:
            with self._runtime.state.database.reading() as connection:
                self._runtime.job_id, self._runtime.run_id = job, runs.id_for(connection, job)
        crawler.signals.connect(self._count, signals.item_scraped)
        logging.root.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        # The rest of the message may name an address, and a record outlives a block.
        self._error = self._error or f"an error in {record.name}; see the run's log"

    @contextmanager
    def starting(self) -> Iterator[None]:
        """A job on scrapyd has nobody to see that it could not start, so that is recorded."""
        try:
            yield
        except Exception as error:
            if self._runtime.job_id:
                why = "a wrong call" if isinstance(error, WrongCall) else "it could not start"
                with suppress(StorageError):
                    self._record("failed", f"{why}; see the run's log")
            raise

    def conclude(self, was_interrupted: bool) -> int:
        """The exit code. Raises what stopped the run, if that has a message for the user."""
        runtime = self._runtime
        failure = runtime.failure
        if error := str(failure or "") or runtime.network.failure or self._error:
            state = "failed"
        elif was_interrupted or self._crawler.stats.get_value("finish_reason") != "finished":
            state = "stopped"
        elif runtime.gave_way:
            state = runs.GAVE_WAY
        else:
            reached = getattr(self._crawler.spider, "reached_fail_on", False)
            state = "findings" if reached else "done"
        try:
            self._record(state, error)
        finally:
            if failure:
                raise failure
        return _EXIT_CODES.get(state, 0)

    def _count(self, item: Item) -> None:
        self._counts[item.label()] += 1

    def _record(self, state: str, error: str | None) -> None:
        runtime, task = self._runtime, self._crawler.spidercls
        is_job = bool(getattr(task, "schedule", None)) and not self._names_addresses

        def record(tx: Transaction) -> None:
            # Whoever scheduled it asks for it by that id, even if it never began.
            if runtime.job_id:
                runs.begin(tx, [runs.Start(runtime.run_id, task.name, is_job, runtime.job_id)])
            runs.end(tx, runtime.run_id, state, self._counts, error)

        with closing(runtime.state.database) as database:
            database.transact(record)
            send_alerts(database, runtime.run_id)
