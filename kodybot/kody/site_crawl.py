"""Reads a bounded number of a customer's pages, the best first."""

import asyncio
import heapq
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from functools import partial

from pydantic import Field

from kodybot.errors import NotSent, SiteUnavailable, Unread, WrongCall
from kodybot.kody.firecrawl import AT_A_TIME
from kodybot.kody.page_types import kind_of, worth
from kodybot.kody.pages import PageReader, Read
from kodybot.policy import KODY, Policy, Role
from kodybot.tasks import arguments
from kodybot.tasks.link_extractor import LinkExtractor
from kodybot.tasks.sitemaps import for_sitemaps, walk_sitemaps
from kodybot.web.canonical import page_key
from kodybot.web.page_urls import NOT_A_PAGE
from kodybot.web.private_paths import is_for_visitors
from kodybot.web.sitemaps import sitemaps_named
from kodybot.web.urls import origin_of, path_of, without_www

SITEMAPS = for_sitemaps(KODY.but(role=Role.CONTROL))
HOW_TO_REGISTER = "scrapy sites add ADDRESS --bot kody --as customer"

_MOST_SITEMAPS = 6
_MOST_KNOWN = 50_000
_MOST_REFUSED = 200
_FIRST, _LINKED, _LISTED = range(3)


class SiteArguments(arguments.Arguments):
    site: str = ""
    max_pages: int = Field(10, ge=1, le=1000)

    def addresses(self) -> arguments.Addresses:
        if self.site and (self.url or self.urls):
            raise WrongCall("Give -a site= or single addresses, not both.")
        return arguments.Arguments(url=self.site).addresses() if self.site else super().addresses()

    @property
    def whole_sites(self) -> bool:
        """A call that names nothing is for the registered customers."""
        return not (self.url or self.urls)


class SiteCrawl:
    """The pages on the start page's host, with or without www, and on the one it redirects to."""

    def __init__(
        self,
        reader: PageReader,
        start: str,
        most: int,
        kind: Callable[[str], str] = kind_of,
        first: Iterable[str] = (),
    ) -> None:
        """`first` are read before the pages that links lead to, if they are on its hosts."""
        self.moved: dict[str, str] = {}
        """The addresses that redirected, and where they ended."""
        self._first = first
        self._reader, self._start, self._left, self._kind = reader, start, most, kind
        self._origin = origin_of(start)
        self._hosts = {without_www(start)}
        self._known = {page_key(start)}
        self._done: set[str] = set()
        self._queued: dict[str, list[tuple[bool, int, int, int, str]]] = {}
        self._taken: Counter[str] = Counter()
        self._refused = 0
        self._link_extractor = LinkExtractor()

    @property
    def unread(self) -> int:
        return sum(map(len, self._queued.values()))

    async def most_useful(self, policy: Policy) -> AsyncIterator[tuple[str, Read | Unread]]:
        """Chooses among all that the vendor lists, or else the sitemaps, and the pages' links."""
        vendor, named = self._reader.vendor, None
        if self._left > 1 and not vendor.is_configured:
            # Before the first page, so that one request for robots.txt serves both.
            named = await self._named_sitemaps()
        async for each in self._from_start():
            yield each
        if self._left:
            front_page = f"{self._origin}/"
            if vendor.is_ready and (listed := await self._reader.addresses(front_page)):
                self._add(listed, _LISTED)
            else:
                named = await self._named_sitemaps() if named is None else named
                await self._add_sitemaps(named, policy)
        async for each in self._rest():
            yield each

    async def by_links(self, policy: Policy) -> AsyncIterator[tuple[str, Read | Unread]]:
        """Follows links, and fills up from the sitemap with pages that nothing links to."""
        async for each in self._from_start():
            yield each
        async for each in self._rest():
            yield each
        if self._left:
            await self._add_sitemaps([], policy)
        async for each in self._rest():
            yield each

    async def _from_start(self) -> AsyncIterator[tuple[str, Read | Unread]]:
        read = await self._read(self._start)
        if isinstance(read, Read):
            self._origin = origin_of(read.page.url)
            self._hosts.add(without_www(read.page.url))
            self._add((url for url in self._first if url != read.page.url), _FIRST)
            self._follow(read)
        yield self._start, read

    async def _rest(self) -> AsyncIterator[tuple[str, Read | Unread]]:
        while self._refused < _MOST_REFUSED and (urls := self._next()):
            for url, read in zip(urls, await asyncio.gather(*map(self._read, urls)), strict=True):
                if isinstance(read, Unread) or self._follow(read):
                    yield url, read

    async def _read(self, url: str) -> Read | Unread:
        try:
            read: Read | Unread = await self._reader.read(url)
        except Unread as unread:
            read = unread.with_traceback(None)
        if isinstance(read, SiteUnavailable):
            self._left = 0
            self._queued.clear()
        elif isinstance(read, NotSent):
            self._refused += 1
        else:
            self._left = max(0, self._left - 1)
        if isinstance(read, Read) and read.page.url != url:
            self.moved[url] = read.page.url
        return read

    def _follow(self, read: Read) -> bool:
        """False for a page that a redirect has led off the site, or to one that is read already."""
        key = page_key(read.page.url)
        if key in self._done or without_www(read.page.url) not in self._hosts:
            return False
        self._done.add(key)
        self._known.add(key)
        self._add(self._link_extractor.new_links(read.page), _LINKED)
        return True

    def _add(self, urls: Iterable[str], source: int) -> None:
        for url in urls:
            if len(self._known) >= _MOST_KNOWN:
                return
            if without_www(url) not in self._hosts or (key := page_key(url)) in self._known:
                continue
            self._known.add(key)
            if is_for_visitors(url) and not NOT_A_PAGE(path_of(url)):
                depth = path_of(url).rstrip("/").count("/")
                place = ("?" in key, source, depth, len(self._known), url)
                heapq.heappush(self._queued.setdefault(self._kind(url), []), place)

    def _next(self) -> list[str]:
        urls: list[str] = []
        wanted = min(self._left, AT_A_TIME if self._reader.vendor.is_ready else 1)
        while len(urls) < wanted and self.unread:
            kinds = (kind for kind, queue in self._queued.items() if queue)
            kind = max(kinds, key=lambda kind: worth(kind, self._taken[kind]))
            if page_key(url := heapq.heappop(self._queued[kind])[-1]) not in self._done:
                self._taken[kind] += 1
                urls.append(url)
        return urls

    async def _named_sitemaps(self) -> list[str]:
        """KodyBot's stored copy of robots.txt does not hold them."""
        task = self._reader.task
        with suppress(Unread):
            response = await task.robots_file(self._start, self._reader.policy)
            if response.status == 200:
                return sitemaps_named(response.body, response.url)
        return []

    async def _add_sitemaps(self, named: list[str], policy: Policy) -> None:
        fetch = partial(self._reader.task.fetch, policy=policy)
        urls = named or [f"{self._origin}/sitemap.xml"]
        async for _, sitemap in walk_sitemaps(fetch, urls, _MOST_SITEMAPS):
            if not isinstance(sitemap, Unread):
                self._add(sitemap.pages, _LISTED)
