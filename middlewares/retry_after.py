"""What follows a 429 or a 503: leaving the site, or one more try after Retry-After."""

from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.errors import SiteUnavailable, Unread
from kodybot.policy import Busy
from kodybot.storage import pauses
from kodybot.web.responses import BUSY, header, is_challenge
from kodybot.web.retry_after import seconds_to_wait


class RetryAfterMiddleware(Component):
    async def process_request(self, request: BotRequest) -> None:
        # The 429 may arrive while this request waits for its turn, so the handler asks then.
        request.before_sending.append(self._refuse_if_left)

    async def process_response(
        self, request: BotRequest, response: Response
    ) -> Response | BotRequest:
        when_busy = request.policy.when_busy
        if response.status == 429 and when_busy is Busy.LEAVE_SITE:
            self.runtime.left_sites.add((request.site, request.token))
        elif response.status in BUSY and when_busy is Busy.WAIT_ONCE and not request.retried:
            return await self._wait_once(request, response)
        return response

    def _refuse_if_left(self, request: BotRequest) -> None:
        if (request.site, request.token) in self.runtime.left_sites:
            raise SiteUnavailable("the site answered 429 (busy), so this run leaves it alone")

    async def _wait_once(self, request: BotRequest, response: Response) -> Response | BotRequest:
        asked_for, date = header(response, "Retry-After"), header(response, "Date")
        seconds = seconds_to_wait(asked_for, self.runtime.now(), date)
        if seconds is None or is_challenge(response):
            return response
        busy = f"the site was busy ({response.status}) and asked for {seconds:.0f} s in Retry-After"
        if seconds > pauses.LONGEST_WAIT:
            raise Unread(f"{busy}; we wait {pauses.LONGEST_WAIT} s at most", response.status)
        # Nothing has been awaited since the handler gave up its lease, so the pause commits in
        # the same transaction, and no process can slip in between.
        pause = pauses.Pause(request.site, request.token, seconds)
        if not await self.runtime.state.ask(pauses.pause, pause):
            spent = f"tonight's {pauses.NIGHTLY_BUDGET} s of waiting would not cover it"
            raise Unread(f"{busy}; {spent}", response.status)
        request.retry = retry = request.copy()
        retry.retried, retry.gap = True, request.gap
        return retry
