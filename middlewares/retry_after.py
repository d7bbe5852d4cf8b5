"""What follows a 429 or a 503: leaving the site, backing off, or one more try after Retry-After."""

import time

from scrapy.crawler import Crawler
from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.errors import Ending, Unread
from kodybot.policy import Busy, Role
from kodybot.storage import backoff, pauses
from kodybot.utils.phrases import phrase
from kodybot.web.responses import BUSY, REDIRECTS, header, is_challenge
from kodybot.web.retry_after import seconds_to_wait

_RECOVERY_NOTED_FOR = 600


class RetryAfterMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._recovered: dict[backoff.Backoff, float] = {}

    async def process_request(self, request: BotRequest) -> None:
        # The 429 may arrive while this request waits for its turn, so the handler asks then.
        request.before_sending.append(lambda it: self.runtime.refuse_if_left(it.site, it.token))

    async def process_response(
        self, request: BotRequest, response: Response
    ) -> Response | BotRequest:
        when_busy, status = request.policy.when_busy, response.status
        if status not in BUSY:
            if Busy.BACK_OFF in when_busy:
                self._note_recovery(request, status)
            return response
        if status == 429 and Busy.LEAVE_SITE in when_busy:
            self.runtime.left_sites.add((request.site, request.token))
        asked_for, date = header(response, "Retry-After"), header(response, "Date")
        seconds = seconds_to_wait(asked_for, self.runtime.now(), date)
        if Busy.BACK_OFF in when_busy:
            again = await self._back_off(request, status, seconds)
        else:
            again = Busy.WAIT_ONCE in when_busy and await self._pause(request, response, seconds)
        if not again:
            return response
        request.retry = retry = request.copy()
        retry.retried, retry.gap = True, request.gap
        return retry

    async def _pause(self, request: BotRequest, response: Response, seconds: float | None) -> bool:
        """Whether to try again. Raises `Unread` if the wait is beyond the caps."""
        if seconds is None or request.retried or is_challenge(response):
            return False
        busy = phrase(
            f"the site was busy ({response.status}) and asked for {seconds:.0f} s in Retry-After"
        )
        if seconds > pauses.LONGEST_WAIT:
            raise Unread(
                f"{busy}; we wait {pauses.LONGEST_WAIT} s at most", response.status, Ending.REFUSED
            )
        # Nothing has been awaited since the handler gave up its lease, so the pause commits in
        # the same transaction, and no process can slip in between.
        pause = pauses.Pause(request.site, request.token, seconds)
        if not await self.runtime.state.run(pauses.pause, pause):
            spent = phrase(f"tonight's {pauses.NIGHTLY_BUDGET} s of waiting would not cover it")
            raise Unread(f"{busy}; {spent}", response.status, Ending.REFUSED)
        return True

    async def _back_off(self, request: BotRequest, status: int, seconds: float | None) -> bool:
        """Whether to try again."""
        is_robots_file = request.policy.role is Role.ROBOTS
        # Its failure closes the site anyway, and the next run is to ask again at once.
        if is_robots_file and seconds is None:
            return False
        self._recovered.pop(key := backoff.Backoff(request.site, request.token), None)
        wait = await self.runtime.state.run(backoff.begin, (key, seconds or 0))
        invited = status == 503 and seconds is not None and wait <= pauses.LONGEST_WAIT
        may = Busy.TRY_AGAIN in request.policy.when_busy and not (request.retried or is_robots_file)
        return invited and may

    def _note_recovery(self, request: BotRequest, status: int) -> None:
        """Only a page shows it: a busy site often still serves its small files and redirects."""
        key, now = backoff.Backoff(request.site, request.token), time.monotonic()
        is_news = self._recovered.get(key, 0) < now
        if is_news and request.policy.role is Role.PAGE and status not in REDIRECTS:
            self._recovered[key] = now + _RECOVERY_NOTED_FOR
            self.runtime.state.submit(backoff.end, key)
