"""Brings the index's copy of one page up to date."""

from kodybot.errors import Closed, Excluded, Unread
from kodybot.items.codai import IndexedPage
from kodybot.items.limits import within_limits
from kodybot.policy import Policy
from kodybot.reading.article import take_article
from kodybot.search import index
from kodybot.tasks.base import Task
from kodybot.web.answers import header_lines
from kodybot.web.directives import Directives


async def refresh(task: Task, url: str, policy: Policy) -> IndexedPage:
    """Raises `Unread`, after taking the page out if the reason is a lasting one."""
    try:
        response = await task.fetch(url, policy)
        page = task.page_in(response)
        token = task.runtime.identity(policy.bot).name
        directives = Directives.read(token, header_lines(response), page.meta)
        if directives.objection:
            raise Excluded(directives.objection, response.status)
        article = within_limits(take_article(page, url, response.status, directives))
    except (Closed, Excluded):
        await task.runtime.index.ask(index.remove, [url])
        raise
    if not await task.runtime.index.ask(index.renew, index.analyse(article)):
        raise Unread("it is not in the index")
    return article
