from collections.abc import AsyncIterator

from kodybot.items.base import Item
from kodybot.items.kody import AdvertPage
from kodybot.tasks.advert_pages import AdvertTask
from kodybot.tasks.images import IMAGES
from kodybot.tasks.pages import PAGES
from kodybot.tasks.walk import HOW_TO_REGISTER, SITEMAPS, SiteArguments


class Page(AdvertTask):
    """Reads what an advert is written from: text, prices, images, buttons and links."""

    name = "kody_page"
    policy = PAGES.but(keeps=(AdvertPage,))
    borrows = (IMAGES, SITEMAPS)
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER

    class Arguments(SiteArguments):
        images: bool = True

    async def visit(self, url: str) -> AsyncIterator[Item]:
        if self.args.whole_sites:
            async for item in self.most_useful(url):
                yield item
        else:
            yield await self.advert_page(url, await self.reader.read(url))
