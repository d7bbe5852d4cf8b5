"""What lies behind `kody_page`: single pages, or a site's most useful ones."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import cached_property

from kodybot.errors import Unread
from kodybot.items.base import Item, Skipped
from kodybot.items.kody import AdvertPage
from kodybot.reading.advert import read_advert
from kodybot.services.vendor import AT_A_TIME
from kodybot.tasks.base import Task
from kodybot.tasks.images import ImageSaver
from kodybot.tasks.pages import PageReader, Read
from kodybot.tasks.walk import SITEMAPS, Walk


class AdvertTask(Task):
    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self, self.policy)

    @cached_property
    def images(self) -> ImageSaver:
        return ImageSaver(self)

    async def take_turn(self, site: str) -> bool:
        """The vendor reads several of a site's pages at a time."""
        queue = self.queues[site]
        if not self.reader.vendor.is_ready or self.args.whole_sites:
            return await super().take_turn(site)

        async def work() -> None:
            while queue and self.reader.vendor.is_ready:
                await self.attend(queue.popleft())

        await asyncio.gather(*(work() for _ in range(AT_A_TIME)))
        return bool(queue)

    async def advert_page(self, url: str, read: Read) -> AdvertPage:
        page = read_advert(read.page, url, read.status)
        images = await self.images.save(page.images) if self.args.images else page.images
        return replace(page, images=images, read_by=read.by, reason=read.reason)

    async def most_useful(self, site: str) -> AsyncIterator[Item]:
        async for url, read in Walk(self.reader, site, self.args.max_pages).most_useful(SITEMAPS):
            self.total += url != site
            try:
                if isinstance(read, Unread):
                    raise read
                yield await self.advert_page(url, read)
            except Unread as unread:
                yield Skipped(url=url, reason=unread.reason, status=unread.status)
