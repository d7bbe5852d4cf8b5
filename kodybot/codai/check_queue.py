"""The pages that wait to be verified. One download serves all the searches that wait for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from kodybot.errors import Failure, NotSent, Unread
from kodybot.web.urls import site_of

Check = asyncio.Future[Unread | None]
"""It ends with the reason if the page was not verified."""

MOST_OF_A_SITE, MOST_SITES = 100, 1000
# So that a page that keeps failing is not asked for, and waited for, by every search.
_OUTCOME_KEPT = 600


@dataclass
class _Waiting:
    check: Check
    awaited_until: float


class CheckQueue:
    """Times are `time.monotonic()`."""

    def __init__(self, verify: Callable[[str], Awaitable[Unread | None]]) -> None:
        self._verify = verify
        self._by_site: dict[str, dict[str, _Waiting]] = {}
        self._ended: dict[str, tuple[float, Check]] = {}
        """The oldest first."""
        self._running: set[asyncio.Task[None]] = set()

    def check(self, url: str, since: float, awaited_until: float) -> Check:
        """One that ended after `since` will do."""
        at, ended = self._ended.get(url, (0, None))
        if ended and at >= max(since, time.monotonic() - _OUTCOME_KEPT):
            return ended
        queue = self._by_site.get(site := site_of(url), {})
        if waiting := queue.get(url):
            waiting.awaited_until = max(waiting.awaited_until, awaited_until)
            return waiting.check
        check: Check = asyncio.get_running_loop().create_future()
        if len(queue) >= MOST_OF_A_SITE or (not queue and len(self._by_site) >= MOST_SITES):
            check.set_result(NotSent("too many other pages are waiting to be verified"))
            return check
        if not queue:
            self._by_site[site] = queue
            self.start(self._work_through(site))
        queue[url] = _Waiting(check, awaited_until)
        return check

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs work until it is done, or the queue is closed."""
        self._running.add(task := asyncio.create_task(work))
        task.add_done_callback(self._running.discard)

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _work_through(self, site: str) -> None:
        queue = self._by_site[site]
        while queue:
            # A site gives one page a second, so those that someone still waits for go first.
            now = time.monotonic()
            url = min(queue, key=lambda each: queue[each].awaited_until < now)
            check = queue[url].check
            try:
                check.set_result(await self._verify(url))
                self._remember(url, check)
            except Failure as failure:
                check.set_exception(failure)
                # It may have nobody waiting, and asyncio would then log it with its traceback.
                check.exception()
            del queue[url]
        del self._by_site[site]

    def _remember(self, url: str, check: Check) -> None:
        now = time.monotonic()
        self._ended.pop(url, None)
        self._ended[url] = now, check
        while self._ended[oldest := next(iter(self._ended))][0] < now - _OUTCOME_KEPT:
            del self._ended[oldest]
