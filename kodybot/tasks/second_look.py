"""Confirms that a site has failed, before anyone is told."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from scrapy.http import Response

from kodybot.errors import Ending, Unread
from kodybot.tasks.clients import ClientTask
from kodybot.web import responses
from kodybot.web.urls import site_of

PAUSE = 3

Ask = Callable[[], Awaitable[Response]]


class Look(NamedTuple):
    answer: Response | Unread
    """The last one that says anything."""
    confirmed: bool = True
    """False for a failure that could not be looked at again, and that the last run did not see."""

    @property
    def ending(self) -> Ending:
        return responses.ending(self.answer)


async def look(task: ClientTask, url: str, ask: Ask) -> Look:
    """Asks, and if the site fails, once more a little later. It never raises `Unread`.

    Both are ordinary requests under the task's policy. A 503 is not asked again.
    """
    first = await _answer(ask)
    if responses.ending(first) is not Ending.SITE_FAILED:
        return Look(first)
    if first.status in responses.BUSY:
        return Look(first, await task.failed_before(url, first))
    # Counted from the site's first failure, so that many broken pages cost one pause.
    failing, site = task.runtime.failing_since, site_of(url)
    await asyncio.sleep(failing.setdefault(site, time.monotonic()) + PAUSE - time.monotonic())
    second = await _answer(ask)
    match responses.ending(second):
        case Ending.SITE_FAILED:
            return Look(second)
        case Ending.ANSWERED | Ending.WE_FAILED:
            failing.pop(site, None)
            return Look(second)
    return Look(first, await task.failed_before(url, first))


async def _answer(ask: Ask) -> Response | Unread:
    try:
        return await ask()
    except Unread as unread:
        return unread.with_traceback(None)
