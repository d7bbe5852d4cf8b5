"""The download handler: lease and ledger, sign, send, release."""

import time
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from kodybot.downloader.address_filter import Unresolved
from kodybot.downloader.client import Client
from kodybot.downloader.deadline import Deadline
from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.downloader.stats import DownloaderStats
from kodybot.errors import (
    DownloadFailed,
    Ending,
    NotConnected,
    OwnFailure,
    Stalled,
    UnknownIssuer,
    Unread,
)
from kodybot.policy import Delivery, Role
from kodybot.utils.phrases import phrase
from kodybot.web.urls import host_of

if TYPE_CHECKING:
    from kodybot.downloader.issuers import Issuers


class Handler(Component):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stats = DownloaderStats(crawler)
        self._client = Client(self.runtime.address_filter, self._stats)

    @cached_property
    def _issuers(self) -> "Issuers":
        from kodybot.downloader.issuers import Issuers

        return Issuers(self._client.connections, self.runtime.download)

    async def download_request(self, request: Request) -> Response:
        assert isinstance(request, BotRequest)
        try:
            try:
                return await self._download(request)
            except UnknownIssuer:
                # The server saw no request, and the turn is over, so the site may be asked anew.
                is_nested = request.policy.role is Role.CERTIFICATE
                if is_nested or not await self._issuers.complete_chain(request):
                    raise
            return await self._download(request)
        except Unresolved as unresolved:
            error = await self.runtime.network.why_unresolved(request.url, unresolved.is_definite)
        except (OwnFailure, Stalled) as ours:
            error = ours
        if error.ending is Ending.WE_FAILED:
            self.runtime.network.note(error)
        raise error

    async def _download(self, request: BotRequest) -> Response:
        # Before the turn, so that an address we may not reach gets no ledger row and costs no wait.
        network, limit = self.runtime.network, request.policy.max_seconds
        remaining = await self._look_up(host_of(request.url), limit)
        if request.delivery is not Delivery.SITE:
            if request.delivery is Delivery.VENDOR:
                await self.runtime.rate_limiter.record_for_vendor(request)
            return Response(request.url, 204, request=request)

        async with self.runtime.rate_limiter.lease(request) as lease:
            headers = dict(request.headers.to_tuple_list(), **{"User-Agent": request.user_agent})
            if request.sign:
                headers |= request.sign(request)
            request.sent, sending, stalled = True, time.monotonic(), network.stalled()
            network.asking(request.site)
            deadline = Deadline(network, remaining, lease)
            try:
                async with deadline:
                    response = await self._client.exchange(request, headers, lease)
            except (TimeoutError, DownloadFailed) as error:
                self._stats.failed(error)
                if network.stalled() - stalled - deadline.added > limit / 2:
                    ours = Stalled if lease.is_written else OwnFailure
                    raise ours(
                        phrase("this process stood still while it waited for an answer")
                    ) from None
                raise await self._blame(request, error, lease.is_written) from None
            network.answered()
            lease.status, request.seconds = response.status, time.monotonic() - sending
            return response

    async def _look_up(self, host: str, limit: float) -> float:
        """Returns what is left of the time limit."""
        addresses = self.runtime.address_filter
        if addresses.lookup(host).done():
            await addresses.addresses(host)
            return limit
        lookup = Deadline(self.runtime.network, limit)
        try:
            async with lookup:
                await addresses.addresses(host)
        except TimeoutError:
            raise Unresolved(is_definite=False) from None
        return lookup.remaining()

    async def _blame(self, request: BotRequest, error: Exception, is_written: bool) -> Unread:
        if not isinstance(error, DownloadFailed):
            reason = f"timeout: no complete answer within {request.policy.max_seconds:g} s"
            error = (DownloadFailed if is_written else NotConnected)(reason)
        if type(error) is NotConnected:
            return await self.runtime.network.why_unconnected(request.url) or error
        return error

    async def close(self) -> None:
        await self._client.close()
