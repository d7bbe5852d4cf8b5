"""Asks the middlewares themselves what they would do with an address."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from kodybot.downloader.request import BotRequest
from kodybot.errors import Unread
from kodybot.items.base import Item
from kodybot.policy import Delivery, Robots
from kodybot.storage.blocks import family_of
from kodybot.storage.tables.codai import frontier, pages
from kodybot.tasks.base import Task
from kodybot.utils.times import minute
from kodybot.web.urls import authority_of


@dataclass
class Explanation:
    url: str
    task: str
    would_fetch: bool = False
    reason: str = ""
    user_agent: str | None = None
    gap: float | None = None
    index: str | None = None


def explainer(task: type[Task], explanation: Explanation) -> type[Task]:
    """A task with another's name and policies, which sends nothing but a request for robots.txt."""

    class Explainer(Task):
        name, policy, borrows = task.name, task.policy, task.borrows

        async def visit(self, url: str) -> AsyncIterator[Item]:
            try:
                await _decide(self, explanation)
            except Unread as unread:
                explanation.reason = unread.reason
            if family_of(self.policy.bot) == "codai" and self.policy.robots is Robots.OBEY:
                explanation.index = _in_index(self, url)
            return
            yield

    return Explainer


async def _decide(task: Task, explanation: Explanation) -> None:
    url, options = explanation.url, dict[str, Any]()
    if task.policy.robots is Robots.OWNER:
        stores = [each for each in task.registry("store") if authority_of(url) in each.own_hosts]
        if not stores:
            raise Unread("it is not in a connected store, so naming it is a wrong call")
        options["own_hosts"] = stores[0].own_hosts
    request = (await task.fetch(url, delivery=Delivery.NOWHERE, **options)).request
    assert isinstance(request, BotRequest)
    explanation.would_fetch, explanation.reason = True, f"robots.txt: {request.robots_rule}"
    explanation.user_agent, explanation.gap = (
        request.user_agent,
        max(request.gap, task.runtime.delay),
    )


def _in_index(task: Task, url: str) -> str:
    with task.runtime.index.database.reading() as connection:
        fetched_at = connection.scalar(select(pages.c.fetched_at).filter_by(url=url))
    if fetched_at:
        return f"It is in the index, as it was on {minute(fetched_at)}."
    with task.runtime.state.database.reading() as connection:
        entry = connection.execute(select(frontier).filter_by(url=url)).first()
    if not entry:
        why = "no call, link or sitemap has led the crawler to this address"
    elif not entry.visited_at:
        why = "it is known, and waits for its first visit"
    else:
        why = f"{entry.reason or 'it could not be read'} (last tried {minute(entry.visited_at)})"
    return f"It is not in the index: {why}."
