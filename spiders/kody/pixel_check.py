from collections.abc import AsyncIterator

from kodybot.browser.pixel import PixelWatch
from kodybot.browser.rendering import BrowserTask, render
from kodybot.items.browser import Pixel
from kodybot.policy import KODY, Robots
from kodybot.schedule import Schedule


class PixelCheck(BrowserTask):
    """Loads an advertised page and sees whether OpenAI's pixel sends anything."""

    name = "kody_pixel_check"
    policy = KODY.but(word="pixel-tjek", robots=Robots.IGNORE, renders=True, keeps=(Pixel,))
    schedule = Schedule(hours=(6,), minute=15, needs="advert")
    how_to_register = "scrapy sites add ADDRESS --bot kody --as advert --pixel"

    def registered(self) -> list[str] | None:
        adverts = self.registry("advert")
        return [advert.url for advert in adverts if advert.pixel] if adverts else None

    async def visit(self, url: str) -> AsyncIterator[Pixel]:
        watch = PixelWatch()
        rendered = await render(self, url, observer=watch)
        yield watch.result(url, rendered.page)
