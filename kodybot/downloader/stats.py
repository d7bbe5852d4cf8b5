"""Scrapy's `downloader/*` stats, counted on the wire: only what a server saw or sent."""

import aiohttp
from scrapy.crawler import Crawler


class DownloaderStats:
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats if crawler.settings.getbool("DOWNLOADER_STATS") else None

    def sent(self, request: aiohttp.ClientRequest, body: bytes) -> None:
        line = len(request.method) + len(request.url.raw_path_qs) + len("  HTTP/1.1\r\n")
        headers = sum(len(name) + len(value) + 4 for name, value in request.headers.items())
        self._add("request_count")
        self._add(f"request_method_count/{request.method}")
        self._add("request_bytes", line + headers + 2 + len(body))

    def received(self, response: aiohttp.ClientResponse) -> None:
        """The body counts as it came, compressed or not, and as far as it was read."""
        line = len("HTTP/1.1 200 \r\n") + len(response.reason or "")
        headers = sum(len(name) + len(value) + 4 for name, value in response.raw_headers)
        self._add("response_count")
        self._add(f"response_status_count/{response.status}")
        self._add("response_bytes", line + headers + 2 + response.content.total_bytes)

    def failed(self, error: Exception) -> None:
        self._add("exception_count")
        self._add(f"exception_type_count/{type(error).__name__}")

    def _add(self, name: str, amount: int = 1) -> None:
        if self._stats:
            self._stats.inc_value(f"downloader/{name}", amount)
