"""Scrapy's downloader without its slots."""

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response


class DirectDownloader(Downloader):
    """Hands each request from the middlewares straight to its handler.

    The pace is kept there, so a slot could only get in the way: it would queue requests that are
    due, keep them from being cancelled, and put other work between an answer and the middlewares.
    """

    async def _enqueue_request(self, request: Request) -> Response:
        return await self.handlers.download_request_async(request)
