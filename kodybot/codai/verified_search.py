"""A search whose quotes are checked against the pages as they are now."""

import asyncio
import time
from functools import partial
from typing import NamedTuple

from pydantic import Field

from kodybot.codai.items import Result
from kodybot.codai.query import Search
from kodybot.codai.ranking import Hit, find
from kodybot.codai.refreshing import refresh
from kodybot.errors import Unread
from kodybot.policy import CODAI, Busy, bots
from kodybot.tasks.base import Task

# A server's run never ends, so a busy site is rested for a while instead of left for the run.
SEARCH = CODAI.but(bot=bots.CODAI_SEARCH, when_busy=Busy.BACK_OFF, keeps=(Result,))
LONGEST_WAIT = 10


class VerifiedSearch(Search):
    max_age: float = Field(
        0, ge=0, description="A result whose copy is older, in seconds, is downloaded again."
    )
    timeout: float = Field(
        LONGEST_WAIT, ge=0, description="Seconds until it answers with what it has; at most 10."
    )


class Answer(NamedTuple):
    results: list[Result]
    unread: dict[str, Unread]
    """The pages that could not be verified or have left the index, and why."""


async def verified_search(task: Task, search: VerifiedSearch) -> Answer:
    """The task must have `SEARCH` among its policies. Calls may overlap."""
    look = partial(find, task.runtime.index.database, search, task.runtime.config)
    started = time.monotonic()
    seconds, oldest = min(search.timeout, LONGEST_WAIT), task.runtime.now() - search.max_age
    checks: dict[str, asyncio.Task[Unread | None]] = {}
    hits = await asyncio.to_thread(look)
    # The last look at the index must fit in too.
    deadline = started + seconds - 2 * (time.monotonic() - started) - 0.05
    try:
        # Each download updates the index, so searching again replaces quotes and drops results.
        # The pages that move up are verified in their turn.
        while (left := deadline - time.monotonic()) > 0:
            for hit in hits:
                if hit.verified_at < oldest and hit.result.url not in checks:
                    checks[hit.result.url] = asyncio.create_task(_check(task, hit.result.url))
            if not (running := [check for check in checks.values() if not check.done()]):
                break
            await asyncio.wait(running, timeout=left)
            hits = await asyncio.to_thread(look)
        late = Unread(f"it was not verified within {seconds:g} s")
        outcomes = {url: check.result() if check.done() else late for url, check in checks.items()}
    finally:
        for check in checks.values():
            check.cancel()
        await asyncio.gather(*checks.values(), return_exceptions=True)
    unread = {url: outcome for url, outcome in outcomes.items() if outcome}
    return Answer([_marked(hit, oldest) for hit in hits], unread)


async def _check(task: Task, url: str) -> Unread | None:
    return await task.attempt(url, refresh(task, url, SEARCH))


def _marked(hit: Hit, oldest: float) -> Result:
    hit.result.verified = hit.verified_at >= oldest
    return hit.result
