"""Reads a page KodyBot's way: through the vendor when there is one, else directly."""

from dataclasses import dataclass
from functools import partial

from scrapy.http import Response, TextResponse

from kodybot.browser.rendering import rendered_if_shell
from kodybot.errors import NotSent, Unread
from kodybot.kody.firecrawl import Firecrawl, VendorFailed
from kodybot.parsing.document import Document
from kodybot.policy import KODY, MB, Busy, Policy
from kodybot.tasks.clients import ClientTask
from kodybot.web.responses import media_type
from kodybot.web.urls import path_of, resolve, site_of

PAGES = KODY.but(renders=True)


@dataclass
class Read:
    page: Document
    status: int
    by: str
    """vendor or direct"""
    reason: str | None = None
    """Why the vendor did not read it, if there is one."""


class PageReader:
    def __init__(self, task: ClientTask, policy: Policy) -> None:
        self.task, self.policy = task, policy
        self.vendor = Firecrawl(task.runtime.config.vendor_country)

    async def read(self, url: str) -> Read:
        reason = None
        if self.vendor.is_configured:
            try:
                response = await self.through_vendor(url)
                return Read(self.task.page_in(response), response.status, "vendor")
            except VendorFailed as failed:
                reason = f"read directly, as {failed.reason}"
        response = await self.task.fetch(url, self.policy)
        page = await rendered_if_shell(self.task, response, self.policy)
        return Read(page, response.status, "direct", reason)

    async def through_vendor(self, url: str) -> Response:
        """The site's answer as the vendor saw it. Raises `VendorFailed` or `Unread`."""
        return await self.task.noted(url, self._scrape(url))

    async def _scrape(self, url: str) -> Response:
        # Waiting for robots.txt need not take up a place at the vendor.
        await self.task.check_allowed(url, self.policy)
        scraped = await self.vendor.scrape(url, partial(self._record_for_vendor, url))
        if scraped.status == 429 and Busy.LEAVE_SITE in self.policy.when_busy:
            self.task.runtime.left_sites.add((site_of(url), self.task.token))
        if not (final_url := resolve(scraped.final_url, url)):
            raise Unread("the vendor was redirected to something that is not a web address")
        if final_url != url:
            await self._check_redirect(final_url)
        body = scraped.html.encode(errors="replace")
        if len(body) > (most := self.policy.max_bytes):
            raise Unread(f"the answer is too large: over {most / MB:g} MB", scraped.status)
        headers = {"Content-Type": media_type(scraped.content_type)}
        return TextResponse(final_url, scraped.status, headers, body, encoding="utf-8")

    async def addresses(self, front_page: str) -> list[str]:
        """The vendor's list for a domain, or none if it fails or the front page is closed."""
        try:
            await self.task.check_allowed(front_page, self.policy)
            listed = await self.vendor.addresses(
                front_page, partial(self._record_for_vendor, front_page)
            )
        except (Unread, VendorFailed) as error:
            self.task.logger.info("No list of addresses for %s: %s", front_page, error.reason)
            return []
        return [url for each in listed if (url := resolve(each, front_page))]

    async def _record_for_vendor(self, url: str) -> None:
        self.task.runtime.refuse_if_left(site_of(url), self.task.token)
        await self.task.record_for_vendor(url, self.policy)

    async def _check_redirect(self, target: str) -> None:
        is_robots_file = path_of(target) == "/robots.txt"
        try:
            await self.task.check_allowed(
                target, self.policy.for_robots_file if is_robots_file else self.policy
            )
        except NotSent as refused:
            raise Unread(
                f"the vendor was redirected, and its copy is thrown away: {refused.reason}"
            ) from None
