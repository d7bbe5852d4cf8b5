"""Brings the index's copy of a page up to date, outside a crawl."""

import asyncio

from scrapy.http import Response

from kodybot.codai import failures, frontier, index
from kodybot.codai.article import digest_of, take_indexed_page
from kodybot.codai.indexing_rules import read_rules
from kodybot.codai.items import IndexedPage, Rechecked
from kodybot.codai.revisits import LASTING
from kodybot.errors import Excluded, RobotsDisallowed, Unread
from kodybot.items.limits import within_limits
from kodybot.policy import Policy, bots
from kodybot.tasks.base import Task
from kodybot.web.directives import EXPIRED, Directives
from kodybot.web.private_paths import DoesSomething, is_action
from kodybot.web.responses import header_lines
from kodybot.web.urls import redact, site_of

HAS_LEFT = ", so it has left the index"


async def refresh(
    task: Task, url: str, policy: Policy, control: Policy | None = None, conditional: bool = False
) -> Rechecked:
    """Raises `Unread`, after taking the page out if the reason is a lasting one.

    Under a `control` policy it also reads tdmrep.json, if the stored copy is old.
    """
    runtime = task.runtime
    try:
        found = _read(task, url, await _ask(task, url, policy, control, conditional))
    except Unread as unread:
        if not (reason := await _reason_to_leave(task, url, unread)):
            runtime.index.submit(index.note_attempt, url)
            raise
        await remove(task, url, reason)
        raise Unread(reason + HAS_LEFT, unread.status) from None
    runtime.state.submit(frontier.note_answer, url)
    if isinstance(found, Directives):
        await runtime.index.run(index.confirm, (url, found))
        return Rechecked(url=url, final_url=url, status=304, changed=False)
    if (moved := found.final_url) == url:
        runtime.state.submit(frontier.note_content, (url, digest_of(found)))
    else:
        removal = frontier.Removal(url, f"it redirects to {redact(moved)}", redact(moved))
        runtime.state.submit(frontier.note_removal, removal)
        runtime.state.submit(frontier.add, frontier.Found(site_of(moved), [moved]))
    if (changed := await runtime.index.run(index.renew, index.analyse(found))) is None:
        raise Unread("it is not in the index")
    return Rechecked(url=url, final_url=moved, status=found.status, changed=changed)


async def remove_expired(task: Task) -> None:
    """A search stops showing such a page on time. This deletes its text."""
    with task.runtime.index.database.reading() as connection:
        urls = index.expired(connection, task.runtime.now())
    await asyncio.gather(*(remove(task, url, EXPIRED) for url in urls))


async def remove(task: Task, url: str, reason: str) -> None:
    # The frontier first: a kill in between must not leave the crawler content with a 304.
    await task.runtime.state.run(frontier.note_removal, frontier.Removal(url, reason))
    await task.runtime.index.run(index.remove, [url])


async def _reason_to_leave(task: Task, url: str, unread: Unread) -> str | None:
    if isinstance(unread, LASTING):
        return unread.reason
    if not failures.counts(unread):
        return None
    streak = await task.runtime.state.run(frontier.note_failure, url)
    return failures.for_weeks(unread) if streak.is_too_long else None


async def _ask(
    task: Task, url: str, policy: Policy, control: Policy | None, conditional: bool
) -> Response:
    async def admit(target: str) -> dict[str, str]:
        if site_of(target) != site:
            raise Excluded(f"it redirects to another site: {redact(target)}")
        if is_action(target):
            raise DoesSomething
        if objection := (await read_rules(task, target, policy, control)).objection(target):
            raise RobotsDisallowed(objection)
        return {}

    state, site = task.runtime.state, site_of(url)
    await admit(url)
    entry = await state.run(frontier.look_up, url) if conditional else None
    conditions = entry.conditions if entry and entry.digest else {}
    response = await task.fetch(url, policy, headers=conditions, on_redirect=admit)
    if response.status == 304 and (not conditions or response.url != url):
        raise Unread("it answered 304 to a request that was not conditional", 304)
    return response


def _read(task: Task, url: str, response: Response) -> IndexedPage | Directives:
    """The page, or for a 304 what its headers say."""
    page = None if response.status == 304 else task.page_in(response)
    # What a page tells the crawler is about this same index.
    own, crawler = (task.runtime.identity(b).name for b in (bots.CODAI_SEARCH, bots.CODAI_CRAWLER))
    directives = Directives.read(own, header_lines(response), page.meta if page else (), crawler)
    if objection := directives.objection_at(task.runtime.now()):
        raise Excluded(objection, response.status)
    return (
        within_limits(take_indexed_page(page, url, response.status, directives))
        if page
        else directives
    )
