import asyncio
import fcntl
import hashlib
import mimetypes
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from weakref import WeakValueDictionary

from kodybot.errors import Unread
from kodybot.items.base import Item, Skipped
from kodybot.kody.advert import read_advert
from kodybot.kody.firecrawl import AT_A_TIME
from kodybot.kody.items import AdvertPage, Image
from kodybot.kody.pages import PAGES, PageReader, Read
from kodybot.kody.site_crawl import HOW_TO_REGISTER, SITEMAPS, SiteArguments, SiteCrawl
from kodybot.policy import KODY, Robots, Role
from kodybot.storage.files import opened_folder, write_whole
from kodybot.tasks.base import Task
from kodybot.tasks.clients import ClientTask
from kodybot.web import responses

IMAGES = KODY.but(role=Role.ASSET, robots=Robots.IGNORE, reads=("image/",))
MOST_PER_PAGE = 20

_REMEMBERED = 10_000


class Page(ClientTask):
    """Reads what an advert is written from: text, prices, images, buttons and links."""

    name = "kody_page"
    policy = PAGES.but(keeps=(AdvertPage,))
    borrows = (IMAGES, SITEMAPS)
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER

    class Arguments(SiteArguments):
        images: bool = True

    args: Arguments

    def subject(self, url: str) -> str | None:
        """It reads anyone's page, and that makes no client of them."""
        sites = self.known_sites
        return super().subject(url) if sites.of(url) in sites.registered else None

    async def visit(self, url: str) -> AsyncIterator[Item]:
        if self.args.whole_sites:
            async for item in self.most_useful(url):
                yield item
        else:
            yield await self.advert_page(url, await self.reader.read(url))

    async def run(self) -> None:
        with ExitStack() as stack:
            if self.args.images:
                # No result names an image until its page is stored, so sweeps must spare it.
                folder = stack.enter_context(opened_folder(self.runtime.config.folder("images")))
                await asyncio.to_thread(fcntl.flock, folder, fcntl.LOCK_SH)
            await super().run()

    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self, self.policy)

    @cached_property
    def images(self) -> "ImageSaver":
        return ImageSaver(self)

    async def visit_next(self, site: str) -> bool:
        """The vendor reads several of a site's pages at a time."""
        queue = self.queues[site]
        if not self.reader.vendor.is_ready or self.args.whole_sites:
            return await super().visit_next(site)

        async def work() -> None:
            while queue and self.reader.vendor.is_ready:
                await self.run_visit(queue.popleft())

        await asyncio.gather(*(work() for _ in range(AT_A_TIME)))
        return bool(queue)

    async def advert_page(self, url: str, read: Read) -> AdvertPage:
        page = read_advert(read.page, url, read.status)
        images = await self.images.save(page.images) if self.args.images else page.images
        return replace(page, images=images, read_by=read.by, reason=read.reason)

    async def most_useful(self, site: str) -> AsyncIterator[Item]:
        async for url, read in SiteCrawl(self.reader, site, self.args.max_pages).most_useful(
            SITEMAPS
        ):
            self.total += url != site
            try:
                if isinstance(read, Unread):
                    raise read
                yield await self.advert_page(url, read)
            except Unread as unread:
                yield Skipped.of(url, unread)


class ImageSaver:
    """A site's logo stands on every page, so an image is fetched once in a run."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._saved: dict[str, Image] = {}
        self._fetching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def save(self, images: list[Image]) -> list[Image]:
        saved = await asyncio.gather(*map(self._save, images[:MOST_PER_PAGE]))
        reason = f"only a page's first {MOST_PER_PAGE} images are fetched"
        return [*saved, *(replace(image, reason=reason) for image in images[MOST_PER_PAGE:])]

    async def _save(self, image: Image) -> Image:
        # Pages that are read at the same time wait for each other's fetch.
        async with self._fetching.setdefault(image.url, asyncio.Lock()):
            if not (saved := self._saved.get(image.url)):
                try:
                    saved = await self._fetch(image.url)
                except Unread as error:
                    saved = Image(image.url, "", reason=error.reason)
                if len(self._saved) >= _REMEMBERED:
                    self._saved.clear()
                self._saved[image.url] = saved
        return replace(saved, alt=image.alt)

    async def _fetch(self, url: str) -> Image:
        response = await self._task.fetch(url, IMAGES, headers={"Accept": "image/*"})
        type_, body = responses.type_name(response), response.body
        if response.status != 200:
            raise Unread(f"it answered {responses.describe(response.status)}")
        if not type_.startswith(IMAGES.reads):
            raise Unread(f"it is not an image ({type_})")
        suffix = mimetypes.guess_extension(type_, strict=False) or ""
        path = self._task.runtime.config.folder("images") / (
            hashlib.sha256(body).hexdigest() + suffix
        )
        await asyncio.to_thread(write_whole, path, body)
        return Image(url, "", content_type=type_, bytes=len(body), file=str(path))
