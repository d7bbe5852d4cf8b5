from collections.abc import AsyncIterator

from pydantic import Field

from kodybot.items.base import Item
from kodybot.items.kody import LinkAnswer, UncheckedLink
from kodybot.tasks.links import LINK_CHECK
from kodybot.tasks.review import REVIEW_PAGES, REVIEW_SITEMAPS, Review
from kodybot.tasks.walk import HOW_TO_REGISTER, SiteArguments


class LinkCheck(Review):
    """Asks whether links still work: those named, or all on a customer's site."""

    name = "kody_link_check"
    policy = LINK_CHECK.but(keeps=(LinkAnswer,))
    borrows = (REVIEW_PAGES, REVIEW_SITEMAPS)
    skipped = UncheckedLink
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER

    class Arguments(SiteArguments):
        max_pages: int = Field(50, ge=1, le=1000)
        max_wait: int = Field(300, ge=0)

    async def visit(self, url: str) -> AsyncIterator[Item]:
        if self.collecting:
            async for unread in self.collect(url):
                yield unread
        else:
            yield await self.check(url)
