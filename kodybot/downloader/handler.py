"""The download handler: lease and ledger, sign, send, release."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from kodybot.downloader.client import Client
from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.downloader.stats import DownloaderStats
from kodybot.errors import DownloadFailed, NotSent
from kodybot.policy import Delivery
from kodybot.web.urls import host_of


class Handler(Component):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stats = DownloaderStats(crawler)
        self._client = Client(self.runtime.address_filter, self._stats)

    async def download_request(self, request: Request) -> Response:
        assert isinstance(request, BotRequest)
        limit = request.policy.max_seconds
        # Before the turn, so that an address we may not reach gets no ledger row and costs no wait.
        started = time.monotonic()
        try:
            async with asyncio.timeout(limit):
                await self.runtime.address_filter.addresses(host_of(request.url))
        except TimeoutError:
            raise NotSent(f"the host name did not resolve within {limit:g} s") from None
        remaining = limit - (time.monotonic() - started)
        if request.delivery is not Delivery.SITE:
            if request.delivery is Delivery.VENDOR:
                await self.runtime.rate_limiter.record_for_vendor(request)
            return Response(request.url, 204, request=request)

        async with self.runtime.rate_limiter.lease(request) as lease:
            headers = dict(request.headers.to_tuple_list(), **{"User-Agent": request.user_agent})
            if request.sign:
                headers |= request.sign(request)
            request.sent, sending = True, time.monotonic()
            try:
                async with asyncio.timeout(remaining):
                    response = await self._client.exchange(request, headers, lease.written)
            except (TimeoutError, DownloadFailed) as error:
                self._stats.failed(error)
                if isinstance(error, DownloadFailed):
                    raise
                raise DownloadFailed(f"timeout: no complete answer within {limit:g} s") from None
            lease.status, request.seconds = response.status, time.monotonic() - sending
            return response

    async def close(self) -> None:
        await self._client.close()
