"""KodyBot's vendor, Firecrawl, whose browsers read pages for us.

Each page is a call of its own, not part of a batch, so that each has its own outcome.
"""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from kodybot.kody.location import location
from kodybot.utils.phrases import phrase
from kodybot.web.responses import describe
from kodybot.web.retry_after import seconds_to_wait

logger = logging.getLogger(__name__)

T = TypeVar("T")
HandOver = Callable[[], Awaitable[None]]
"""Checks and records the address, just before each call. What it raises passes through."""

AT_A_TIME = 4
MAX_SECONDS = 30
MOST_ADDRESSES = 5000

_LONGEST_WAIT = 10
_REST = 60
_FAILURES_BEFORE_REST = 5
_WORTH_A_SECOND_TRY = (408, 429, 500, 502, 503, 504)
_FOR_GOOD = {
    401: phrase("the vendor refused FIRECRAWL_API_KEY"),
    402: phrase("the vendor is out of credits"),
}
# Its defaults would serve an old copy, keep ours, and get around a site's firewall.
_OPTIONS = {
    "formats": ["rawHtml"],
    "only_main_content": False,
    "max_age": 0,
    "store_in_cache": False,
    "proxy": "basic",
    "skip_tls_verification": False,
    "timeout": MAX_SECONDS * 1000,
    "auto_resume": False,
}


class VendorFailed(Exception):
    """The fault is the vendor's, and says nothing of the site."""

    def __init__(self, reason: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(reason)
        self.reason, self.status, self.wait = reason, status, wait


@dataclass
class Scraped:
    final_url: str
    status: int
    content_type: str
    html: str


class Firecrawl:
    def __init__(self, country: str | None = None) -> None:
        self._key = os.environ.get("FIRECRAWL_API_KEY", "").strip()
        self._country = country
        self._client: asyncio.Future[Any] | None = None
        self._slots = asyncio.Semaphore(AT_A_TIME)
        self._failures = 0
        self._resting_until = 0.0
        self._why_resting = ""

    @property
    def is_configured(self) -> bool:
        return bool(self._key)

    @property
    def is_ready(self) -> bool:
        return self.is_configured and time.monotonic() >= self._resting_until

    async def scrape(self, url: str, record_for_vendor: HandOver) -> Scraped:
        async def call(client: Any) -> Scraped:
            document = await client.scrape(url, location=location(url, self._country), **_OPTIONS)
            facts = document.metadata
            status = int(facts.status_code)
            if status < 300 and document.raw_html is None:
                raise VendorFailed(phrase("the vendor's answer held no page"))
            type_ = facts.content_type or "text/html"
            return Scraped(facts.url or url, status, type_, document.raw_html or "")

        return await self._ask(call, record_for_vendor)

    async def addresses(self, front_page: str, record_for_vendor: HandOver) -> list[str]:
        async def call(client: Any) -> list[str]:
            found = await client.map(front_page, limit=MOST_ADDRESSES, include_subdomains=False)
            return [link.url for link in found.links[:MOST_ADDRESSES]]

        return await self._ask(call, record_for_vendor)

    async def _ask(self, call: Callable[[Any], Awaitable[T]], record_for_vendor: HandOver) -> T:
        async with self._slots:
            try:
                return await self._try(call, record_for_vendor)
            except VendorFailed as failed:
                wait = 1 if failed.wait is None else failed.wait
                if failed.status not in _WORTH_A_SECOND_TRY or wait > _LONGEST_WAIT:
                    raise self._noted(failed) from None
            await asyncio.sleep(wait)
            try:
                return await self._try(call, record_for_vendor)
            except VendorFailed as failed:
                raise self._noted(failed) from None

    async def _try(self, call: Callable[[Any], Awaitable[T]], record_for_vendor: HandOver) -> T:
        if not self.is_ready:
            raise VendorFailed(self._why_resting)
        self._client = self._client or asyncio.ensure_future(asyncio.to_thread(self._connect))
        client = await asyncio.shield(self._client)
        await record_for_vendor()
        try:
            async with asyncio.timeout(MAX_SECONDS + 5):
                result = await call(client)
        except VendorFailed:
            raise
        except TimeoutError:
            raise VendorFailed(
                phrase(f"the vendor did not answer within {MAX_SECONDS} s")
            ) from None
        # The SDK raises whatever an odd answer happens to cause, in words that may quote a page.
        except Exception as error:
            raise _explained(error) from None
        self._failures = 0
        return result

    def _noted(self, failed: VendorFailed) -> VendorFailed:
        """Leaves a vendor alone that would only fail the next page too."""
        if not self.is_ready:
            return failed
        self._failures += 1
        if failed.status in _FOR_GOOD:
            rest = float("inf")
        elif failed.status == 429 or self._failures >= _FAILURES_BEFORE_REST:
            rest = failed.wait or _REST
        else:
            return failed
        self._resting_until, self._why_resting = time.monotonic() + rest, failed.reason
        logger.warning("Going on without the vendor for now: %s.", failed.reason)
        return failed

    def _connect(self) -> Any:
        """For a thread: the import takes a second."""
        from firecrawl import AsyncFirecrawl

        for name in ("firecrawl", "httpx", "httpcore"):
            logging.getLogger(name).setLevel(logging.WARNING)
        url = os.environ.get("FIRECRAWL_API_URL", "").strip() or None
        # One try a call: the SDK's own second tries would not be in the ledger.
        return AsyncFirecrawl(api_key=self._key, api_url=url, max_retries=1)


def _explained(error: Exception) -> VendorFailed:
    status, response = getattr(error, "status_code", None), getattr(error, "response", None)
    if not status or status < 400 or response is None:
        return VendorFailed(phrase("the vendor gave no usable answer"))
    wait = seconds_to_wait(response.headers.get("Retry-After", ""), time.time())
    said = phrase("the vendor's rate limit was reached") if status == 429 else _FOR_GOOD.get(status)
    reason = f"{said} ({status})" if said else f"the vendor answered {describe(status)}"
    return VendorFailed(reason, status, wait)
