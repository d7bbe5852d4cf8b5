from collections.abc import AsyncIterator
from functools import cached_property

from kodybot.items.kody_checks import AiAccess
from kodybot.policy import ANY_TYPE
from kodybot.tasks.ai_access import examine
from kodybot.tasks.base import Task
from kodybot.tasks.links import LINK_CHECK
from kodybot.tasks.pages import PageReader
from kodybot.tasks.walk import HOW_TO_REGISTER


class AiAccessCheck(Task):
    """Shows which AI robots a site lets in, and whether it has an llms.txt."""

    name = "kody_ai_access"
    policy = LINK_CHECK.but(reads=ANY_TYPE, once_per=None, keeps=(AiAccess,))
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER

    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self, self.policy)

    async def visit(self, url: str) -> AsyncIterator[AiAccess]:
        yield await examine(self, self.reader, url)
