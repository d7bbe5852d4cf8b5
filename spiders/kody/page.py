from collections.abc import AsyncIterator
from functools import cached_property

from kodybot.inputs import arguments
from kodybot.items.kody import AdvertPage
from kodybot.policy import KODY
from kodybot.reading.advert import read_advert
from kodybot.tasks.base import Task
from kodybot.tasks.images import IMAGES, ImageSaver


class Page(Task):
    """Reads what an advert is written from: text, prices, images, buttons and links."""

    name = "kody_page"
    policy = KODY.but(keeps=(AdvertPage,))
    borrows = (IMAGES,)

    class Arguments(arguments.Arguments):
        images: bool = True

    @cached_property
    def images(self) -> ImageSaver:
        return ImageSaver(self)

    async def visit(self, url: str) -> AsyncIterator[AdvertPage]:
        response = await self.fetch(url)
        page = read_advert(self.page_in(response), url, response.status)
        if self.args.images:
            page.images = await self.images.save(page.images)
        yield page
