"""Feed exports that another job, a kill or a full disk does not damage."""

import fcntl
import logging
import os
import stat
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.extensions import feedexport
from scrapy.extensions.feedexport import FeedSlot

from kodybot.downloader.runtime import Runtime
from kodybot.errors import Failure
from kodybot.tasks.jobs import job_started

logger = logging.getLogger(__name__)

_JSON_LINES = ("jsonlines", "jsonl", "jl")


class FileStorage(feedexport.FileFeedStorage):
    """A run holds a shared lock on its file, so that another can tell that it is in use."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        options = feed_options or {}
        self._is_lines = options.get("format") in _JSON_LINES and "postprocessing" not in options

    def open(self, spider: Spider) -> IO[bytes]:
        path = Path(self.path)
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb" if self.write_mode == "xb" else "ab")
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            self._take(file, path)
        return file

    def _take(self, file: IO[bytes], path: Path) -> None:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not self._is_lines:
                file.close()
                raise Failure(f"Another run is writing to {path}. Name another file.") from None
            if self.write_mode == "wb":
                logger.warning("Another run is writing to %s, so this one adds to it.", path)
        else:
            if self.write_mode == "wb":
                file.truncate(0)
                file.seek(0)
            elif self._is_lines and _ends_within_a_line(path):
                file.write(b"\n")
        fcntl.flock(file, fcntl.LOCK_SH)


class FeedExporter(feedexport.FeedExporter):
    """Leaves its files alone until the job has started, and writes each item out at once."""

    _has_started = False

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        self.crawler.signals.connect(self._open_files, job_started)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            await super().item_scraped(item, spider)
            for slot in self.slots:
                if slot.file:
                    slot.file.flush()
        except OSError as error:
            self._fail(error, self.slots)

    async def close_spider(self, spider: Spider) -> None:
        if not self._has_started:
            self.slots = []
        await super().close_spider(spider)

    async def _open_files(self) -> None:
        self._has_started = True
        for slot in self.slots:
            if isinstance(slot.storage, FileStorage) and slot.store_empty:
                try:
                    await slot.start_exporting()
                except (OSError, Failure) as error:
                    self._fail(error, [slot])

    def _fail(self, error: OSError | Failure, slots: list[FeedSlot]) -> None:
        """The run stops. Scrapy would log each item and crawl on."""
        runtime = Runtime.of(self.crawler)
        if isinstance(error, OSError):
            names = " or ".join(slot.uri for slot in slots)
            error = Failure(
                f"Cannot write to {names}: {error.strerror}. "
                f"`scrapy results --run {runtime.run_id}` prints what was stored."
            )
        runtime.failure = runtime.failure or error
        self.slots = [slot for slot in self.slots if slot not in slots]


def _ends_within_a_line(path: Path) -> bool:
    """As it does when the disk filled up."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1))
        return file.read() not in (b"", b"\n")
