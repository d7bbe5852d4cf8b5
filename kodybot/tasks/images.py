"""Saves the images of a page that KodyBot may read."""

import asyncio
import hashlib
import mimetypes
from dataclasses import replace
from weakref import WeakValueDictionary

from kodybot.errors import Unread
from kodybot.items.kody import Image
from kodybot.policy import KODY, Robots, Role
from kodybot.storage.files import write_whole
from kodybot.tasks.base import Task
from kodybot.web import answers

IMAGES = KODY.but(role=Role.ASSET, robots=Robots.IGNORE, reads=("image/",))
MOST_PER_PAGE = 20

_REMEMBERED = 10_000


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
        type_, body = answers.type_name(response), response.body
        if response.status != 200:
            raise Unread(f"it answered {answers.describe(response.status)}")
        if not type_.startswith(IMAGES.reads):
            raise Unread(f"it is not an image ({type_})")
        suffix = mimetypes.guess_extension(type_, strict=False) or ""
        path = self._task.runtime.config.folder("images") / (
            hashlib.sha256(body).hexdigest() + suffix
        )
        await asyncio.to_thread(write_whole, path, body)
        return Image(url, "", content_type=type_, bytes=len(body), file=str(path))
