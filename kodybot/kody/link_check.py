"""KodyBot's link check: HEAD, one GET if that is rejected, and no link twice in a week."""

import asyncio
from dataclasses import asdict, replace
from datetime import datetime, timedelta

from kodybot.errors import AlreadyAsked, DownloadFailed, Unread
from kodybot.items.limits import within_limits
from kodybot.items.links import LinkAnswer
from kodybot.parsing.document import Document
from kodybot.policy import KODY, NO_BODY, Busy, CrawlDelay, Policy, Redirects
from kodybot.storage import results
from kodybot.tasks.base import Task
from kodybot.tasks.link_status import judge
from kodybot.utils.times import iso
from kodybot.web.urls import resolve

_WEEK = timedelta(days=7)
LINK_CHECK = KODY.but(
    word="linktjek",
    crawl_delay=CrawlDelay.ANY,
    gap_covers_assets=True,
    when_busy=Busy.LEAVE_SITE,
    redirects=Redirects.NONE,
    reads=NO_BODY,
    once_per=_WEEK,
)

_PATIENCE = 5


async def probe(task: Task, url: str, policy: Policy = LINK_CHECK) -> LinkAnswer:
    if policy.once_per and (stored := await stored_answer(task, url)):
        return stored
    try:
        response = await task.fetch(url, policy, method="HEAD")
    except AlreadyAsked as error:
        return await _from_another_run(task, url, error)
    except DownloadFailed as error:
        return _unknown(task, url, error.reason)
    if response.status >= 400 and response.status != 429:
        try:
            response = await task.fetch(url, policy)
        except Unread as error:
            reason = f"HEAD answered {response.status}, and GET did not confirm it: {error.reason}"
            return _unknown(task, url, reason)
    return judge(response, iso(task.runtime.now()))


def _unknown(task: Task, url: str, reason: str) -> LinkAnswer:
    return LinkAnswer(url=url, verdict="unknown", reason=reason, checked_at=iso(task.runtime.now()))


async def last_answer(task: Task, url: str) -> LinkAnswer | None:
    """However old it is."""
    if not (row := await task.runtime.state.run(results.latest, (url, "link"))):
        return None
    del row["kind"]
    age = task.runtime.now() - datetime.fromisoformat(row["checked_at"]).timestamp()
    return replace(LinkAnswer(**row), stored=True, age_seconds=int(age), found_on=[])


async def stored_answer(task: Task, url: str) -> LinkAnswer | None:
    """This week's. Without a status it may never have reached the server, and is tried again."""
    answer = await _this_weeks(task, url)
    return answer if answer and answer.status else None


async def _this_weeks(task: Task, url: str) -> LinkAnswer | None:
    answer = await last_answer(task, url)
    return answer if answer and answer.age_seconds < _WEEK.total_seconds() else None


async def probe_and_store(task: Task, url: str) -> LinkAnswer:
    """For a task that borrows the link check. The answer is that check's, for the week."""
    answer = await probe(task, url)
    if not answer.stored:
        row = results.row("kody_link_check", asdict(within_limits(answer)))
        await task.runtime.state.run(results.save, row)
    return answer


async def _from_another_run(task: Task, url: str, asked: Unread) -> LinkAnswer:
    """That run is either about to store its answer, or was stopped before it could."""
    for _ in range(_PATIENCE):
        if stored := await _this_weeks(task, url):
            return stored
        await asyncio.sleep(1)
    raise Unread(f"{asked.reason} by a run that stored no answer, and is asked once a week at most")


# Cloudflare's script turns this address back into an e-mail link; asked for, it answers 404.
_LINKS = ':is(a, area)[href]:not([href^="#"], [href*="/cdn-cgi/l/email-protection"])'


def linked_addresses(page: Document) -> list[str]:
    """Each web address once, also from menus that are folded away."""
    hrefs = dict.fromkeys(node.attrs.sget("href") for node in page.tree.css(_LINKS))
    return list(dict.fromkeys(url for href in hrefs if (url := resolve(href, page.base))))
