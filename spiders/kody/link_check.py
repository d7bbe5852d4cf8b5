from collections.abc import AsyncIterator

from kodybot.items.kody import LinkAnswer, UncheckedLink
from kodybot.tasks.base import Task
from kodybot.tasks.links import LINK_CHECK, probe


class LinkCheck(Task):
    """Asks whether links still work: alive, redirected, dead or unknown."""

    name = "kody_link_check"
    policy = LINK_CHECK.but(keeps=(LinkAnswer,))
    skipped = UncheckedLink

    async def visit(self, url: str) -> AsyncIterator[LinkAnswer]:
        yield await probe(self, url, self.policy)
