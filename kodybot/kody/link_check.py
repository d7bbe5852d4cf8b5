"""KodyBot's link check: HEAD, one GET if that is rejected, and no link twice in a week."""

import asyncio

from kodybot.errors import AlreadyAsked, DownloadFailed, Unread
from kodybot.items.links import LinkAnswer
from kodybot.kody import stored_links
from kodybot.policy import KODY, NO_BODY, Busy, CrawlDelay, Policy, Redirects
from kodybot.tasks.base import Task
from kodybot.tasks.link_status import judge
from kodybot.utils.times import iso

LINK_CHECK = KODY.but(
    word="linktjek",
    crawl_delay=CrawlDelay.ANY,
    gap_covers_assets=True,
    when_busy=Busy.LEAVE_SITE,
    redirects=Redirects.NONE,
    reads=NO_BODY,
    once_per=stored_links.WEEK,
)

_PATIENCE = 5


async def probe(task: Task, url: str, policy: Policy = LINK_CHECK) -> LinkAnswer:
    """This week's answer, or else a new one."""
    return (policy.once_per and await stored_answer(task, url)) or await ask(task, url, policy)


async def ask(task: Task, url: str, policy: Policy) -> LinkAnswer:
    """The answer is stored, for every task and customer."""
    answer = await _head_then_get(task, url, policy)
    if not answer.stored:
        await task.runtime.state.run(stored_links.save_answers, answer)
    return answer


async def _head_then_get(task: Task, url: str, policy: Policy) -> LinkAnswer:
    try:
        response = await task.fetch(url, policy, method="HEAD")
    except AlreadyAsked as error:
        return await _from_another_run(task, url, error)
    except DownloadFailed as error:
        return unknown(task, url, error.reason)
    if response.status >= 400 and response.status != 429:
        try:
            response = await task.fetch(url, policy)
        except Unread as error:
            reason = f"HEAD answered {response.status}, and GET did not confirm it: {error.reason}"
            return unknown(task, url, reason)
    return judge(response, iso(task.runtime.now()))


def unknown(task: Task, url: str, reason: str) -> LinkAnswer:
    return LinkAnswer(url=url, verdict="unknown", reason=reason, checked_at=iso(task.runtime.now()))


async def last_answer(task: Task, url: str) -> LinkAnswer | None:
    """However old it is."""
    return await task.runtime.state.run(stored_links.answers, url)


async def stored_answer(task: Task, url: str) -> LinkAnswer | None:
    """This week's. Without a status it may never have reached the server, and is tried again."""
    answer = await _this_weeks(task, url)
    return answer if answer and answer.status else None


async def _this_weeks(task: Task, url: str) -> LinkAnswer | None:
    answer = await last_answer(task, url)
    return answer if answer and answer.age_seconds < stored_links.WEEK.total_seconds() else None


async def _from_another_run(task: Task, url: str, asked: Unread) -> LinkAnswer:
    """That run is either about to store its answer, or was stopped before it could."""
    for _ in range(_PATIENCE):
        if stored := await _this_weeks(task, url):
            return stored
        await asyncio.sleep(1)
    raise Unread(f"{asked.reason} by a run that stored no answer, and is asked once a week at most")
