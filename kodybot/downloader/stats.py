"""Scrapy's `downloader/*` stats, counted on the wire: only what a server saw or sent."""

from scrapy.crawler import Crawler

from kodybot.web.http1 import Answer


class DownloaderStats:
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats if crawler.settings.getbool("DOWNLOADER_STATS") else None

    def sent(self, method: str, size: int) -> None:
        self._add("request_count")
        self._add(f"request_method_count/{method}")
        self._add("request_bytes", size)

    def received(self, answer: Answer) -> None:
        """The body counts as it came, compressed or not, and as far as it was read."""
        self._add("response_count")
        self._add(f"response_status_count/{answer.status}")
        self._add("response_bytes", answer.wire_size)

    def failed(self, error: Exception) -> None:
        self._add("exception_count")
        self._add(f"exception_type_count/{type(error).__name__}")

    def _add(self, name: str, amount: int = 1) -> None:
        if self._stats:
            self._stats.inc_value(f"downloader/{name}", amount)
