"""A search whose quotes are checked against the pages as they are now."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from kodybot.codai.check_queue import Check, CheckQueue
from kodybot.codai.items import Result
from kodybot.codai.query import Search
from kodybot.codai.refreshing import refresh
from kodybot.errors import Failure, Unread
from kodybot.policy import CODAI, Busy, bots
from kodybot.tasks.base import Task

if TYPE_CHECKING:
    from kodybot.codai.ranking import Hit

# A server's run never ends, so a busy site is rested for a while instead of left for the run.
SEARCH = CODAI.but(bot=bots.CODAI_SEARCH, when_busy=Busy.BACK_OFF, keeps=(Result,))
LONGEST_WAIT = 10
MAX_AGE = "A result whose copy is older, in seconds, is downloaded again."

_AFTERWARDS = 120
"""Seconds for which a search that has been answered goes on to the pages that move up."""


class VerifiedSearch(Search):
    max_age: float = Field(default=0, ge=0, description=MAX_AGE)
    timeout: float = Field(
        default=LONGEST_WAIT,
        ge=0,
        description="Seconds until it answers with what it has; at most 10.",
    )


class Answer(NamedTuple):
    results: list[Result]
    unread: dict[str, Unread]
    """The pages that could not be verified or have left the index, and why."""
    has_more: bool


class Verifier:
    """Searches may overlap, and share their downloads. Those go on until it is closed."""

    def __init__(self, task: Task) -> None:
        """The task must have `SEARCH` among its policies."""
        # Whatever lists the tasks imports this module, and has no use for numpy.
        from kodybot.codai.ranking import find

        self._runtime, self._find = task.runtime, find
        self._queue = CheckQueue(lambda url: task.attempt(url, refresh(task, url, SEARCH)))

    async def search(self, search: VerifiedSearch) -> Answer:
        # One more tells whether there is a next page.
        wider = search.model_copy(update={"limit": search.limit + 1})
        look = partial(self._find, self._runtime.index.database, wider, self._runtime.config)
        started, seconds = time.monotonic(), min(search.timeout, LONGEST_WAIT)
        oldest = self._runtime.now() - search.max_age
        hits = await asyncio.to_thread(look)
        # The last look at the index must fit in too.
        deadline = started + seconds - 2 * (time.monotonic() - started) - 0.05

        def check_old(hits: list["Hit"]) -> list[Check]:
            """Returns the checks that may have more to say than these hits do."""
            known = set(checks)
            for hit in hits[: search.limit]:
                if hit.verified_at < oldest and (url := hit.result.url) not in checks:
                    checks[url] = self._queue.check(url, started - search.max_age, deadline)
            return [check for url, check in checks.items() if url not in known or not check.done()]

        checks: dict[str, Check] = {}
        hits = await _settle(hits, look, check_old, deadline)
        late = Unread(f"it was not verified within {seconds:g} s")
        outcomes = {url: check.result() if check.done() else late for url, check in checks.items()}
        if late in outcomes.values():
            self._queue.start(_afterwards(hits, look, check_old))
        for hit in hits:
            # A download that another search asked for may be from just before this one.
            was_read = outcomes.get(hit.result.url, late) is None
            hit.result.verified = was_read or hit.verified_at >= oldest
        unread = {url: outcome for url, outcome in outcomes.items() if outcome}
        return Answer(
            [hit.result for hit in hits[: search.limit]], unread, len(hits) > search.limit
        )

    async def aclose(self) -> None:
        await self._queue.aclose()


Look = Callable[[], list["Hit"]]
CheckOld = Callable[[list["Hit"]], list[Check]]


async def _settle(
    hits: list["Hit"], look: Look, check_old: CheckOld, deadline: float
) -> list["Hit"]:
    """Each download updates the index, so searching again replaces quotes and drops results.

    The pages that move up are verified in their turn.
    """
    while (running := check_old(hits)) and (left := deadline - time.monotonic()) > 0:
        await asyncio.wait(running, timeout=left)
        hits = await asyncio.to_thread(look)
    return hits


async def _afterwards(hits: list["Hit"], look: Look, check_old: CheckOld) -> None:
    # The next search will meet the same failure, and report it.
    with suppress(Failure):
        await _settle(hits, look, check_old, time.monotonic() + _AFTERWARDS)
