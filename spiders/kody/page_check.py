from collections.abc import AsyncIterator
from functools import cached_property

from kodybot.items.kody_checks import PageCheck
from kodybot.tasks.base import Task
from kodybot.tasks.links import LINK_CHECK
from kodybot.tasks.page_checks import DEAD_LINK, PAGE_CHECK, TASKS, PageArguments, PageChecker
from kodybot.tasks.walk import HOW_TO_REGISTER


class PageCheckTask(Task):
    """Reads a customer's pages afresh, and says whether a proposed task still applies."""

    name = "kody_page_check"
    policy = PAGE_CHECK.but(keeps=(PageCheck,))
    borrows = (DEAD_LINK, LINK_CHECK)
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER
    Arguments = PageArguments

    @cached_property
    def checker(self) -> PageChecker:
        return PageChecker(self)

    async def visit(self, url: str) -> AsyncIterator[PageCheck]:
        page = self.page_in(await self.fetch(url))
        for task in [self.args.task] if self.args.task else TASKS:
            yield await self.checker.check(task, url, page)
