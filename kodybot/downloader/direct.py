"""Scrapy's downloader without its slots."""

import asyncio
import logging
from functools import cached_property

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.http import Response
from scrapy.utils.log import logformatter_adapter

from kodybot.downloader.request import BotRequest

logger = logging.getLogger(__name__)


class DirectDownloader(Downloader):
    """Hands each request from the middlewares straight to its handler.

    The pace is kept there, so a slot could only get in the way: it would queue requests that are
    due, keep them from being cancelled, and put other work between an answer and the middlewares.
    """

    async def download(self, request: BotRequest) -> Response:
        """As `engine.download_async`, whose task and Deferreds cost a link check a fifth more."""
        while isinstance(result := await self._through_middlewares(request), BotRequest):
            request = result
        spider = self.crawler.spider
        assert spider
        if line := self.crawler.logformatter.crawled(request, result, spider):
            logger.log(*logformatter_adapter(line))
        self.signals.send_catch_log(
            signals.response_received, response=result, request=request, spider=spider
        )
        return result

    async def _through_middlewares(self, request: BotRequest) -> Response | BotRequest:
        if not self._accepting_requests:
            raise asyncio.CancelledError
        methods = self.middleware.methods
        try:
            for before in filter(None, methods["process_request"]):
                await before(request)
            result: Response | BotRequest = await self._handler.download_request(request)
        finally:
            if not request.sent:
                # It may not have waited for anything, and a visit may ask for thousands like it.
                await asyncio.sleep(0)
        for after in filter(None, methods["process_response"]):
            if isinstance(result := await after(request, result), BotRequest):
                break
        return result

    @cached_property
    def _handler(self) -> DownloadHandlerProtocol:
        """One serves both schemes."""
        handler = self.handlers._get_handler("https")
        assert handler
        return handler

    async def _enqueue_request(self, request: Request) -> Response:
        return await self._handler.download_request(request)
