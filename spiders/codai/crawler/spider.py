"""The steps of a crawler's visit: asking, following links, reading sitemaps, spotting copies."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy.http import Response

from kodybot.codai import frontier, index
from kodybot.codai.article import digest_of, take_article
from kodybot.codai.indexing_rules import (
    Terms,
    for_control_files,
    read_terms,
    refuse_if_resting,
    rest_if_busy,
)
from kodybot.codai.items import IndexedPage
from kodybot.codai.revisits import Trail
from kodybot.errors import Closed, Excluded, Unread
from kodybot.items.base import Item, Url, kind
from kodybot.parsing.document import Document
from kodybot.policy import CODAI, Policy
from kodybot.policy.schedule import EVERY_HOUR, Schedule
from kodybot.storage import backoff
from kodybot.storage.blocks import Blocked
from kodybot.tasks.link_extractor import Discovery, canonical_of
from kodybot.tasks.sitemaps import sitemap_in
from kodybot.web.canonical import without_tracking
from kodybot.web.directives import Directives
from kodybot.web.page_urls import may_be_page
from kodybot.web.responses import header, header_lines, validator
from kodybot.web.urls import origin_of, path_of, redact, resolve, site_of
from spiders.codai.crawler.frontier_task import FrontierTask


@dataclass(kw_only=True)
class Unchanged(Item):
    """The site answered 304, so the page was not downloaded again."""

    kind: str = kind("unchanged")
    final_url: Url
    status: int = 304


CONTROL_FILES = for_control_files(CODAI)

# With less text, a page is mostly its links, and the same text says little about two pages.
_SOME_TEXT, _REAL_TEXT = 200, 500
_MOST_SITEMAPS, _DEEPEST_SITEMAP = 1000, 3
_REMEMBERED = 20_000


class Crawler(FrontierTask):
    """Crawls sites into the search index, and revisits the pages that are due."""

    name = "codai_crawler"
    policy = CODAI.but(keeps=(IndexedPage, Unchanged))
    schedule = Schedule(hours=EVERY_HOUR, minute=5, needs="seed")
    may_overlap = True
    borrows = (CONTROL_FILES,)

    async def visit(self, url: str) -> AsyncIterator[IndexedPage | Unchanged]:
        if self.is_sitemap(url):
            await self.read_sitemap(url)
            return
        item = self.read(url, await self.fetch_if_changed(url))
        if isinstance(item, IndexedPage):
            await self.refuse_copy(item)
        yield item

    def read(self, url: str, response: Response) -> IndexedPage | Unchanged:
        page = None if response.status == 304 else self.page_in(response)
        headers, now = header_lines(response), self.runtime.now()
        directives = Directives.read(self.token, headers, page.meta if page else ())
        if page and not directives.nofollow:
            self.follow(url, page)
        # These can be withdrawn while the page stays the same, and a 304 would hide that.
        outside = self.trails[url].objection or Directives.read(self.token, headers).objection_at(
            now
        )
        if not outside:
            self.remember(url, response)
        if objection := outside or directives.objection_at(now):
            raise Excluded(objection, response.status)
        if not page:
            self.runtime.index.tell(index.confirm, (response.url, directives))
            return Unchanged(url=url, final_url=response.url)
        self.note_canonical(url, page, headers)
        return take_article(page, url, response.status, directives)

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self._discovery = Discovery()
        self._terms: dict[str, Terms] = {}
        self._well: set[str] = set()
        """The sites that have answered well since they were last busy."""

    def is_sitemap(self, url: str) -> bool:
        return self.trails[url].entries[0].is_sitemap

    async def fetch_if_changed(self, url: str) -> Response:
        """The page's answer, which is 304 if the last one still holds."""
        trail = self.trails[url]
        await self._admit(trail)
        return await self._ask(trail, self.policy, steer=partial(self._steer, trail))

    def remember(self, url: str, response: Response) -> None:
        """Makes the next visit conditional on this answer."""
        trail = self.trails[url]
        if trail.unchanged:
            trail.validators = (trail.entries[-1].etag, trail.entries[-1].last_modified)
        else:
            trail.validators = (validator(response, "ETag"), validator(response, "Last-Modified"))

    def follow(self, url: str, page: Document) -> None:
        self.trails[url].links = self._discovery.new_links(page)

    def note_canonical(self, url: str, page: Document, headers: list[tuple[str, str]]) -> None:
        self.trails[url].canonical = canonical_of(page, headers)

    async def refuse_copy(self, page: IndexedPage) -> None:
        """Raises `Excluded` if the index has this page under another address, or is about to."""
        trail, state, site = self.trails[page.url], self.runtime.state, site_of(page.final_url)
        own, digest = [entry.url for entry in trail.entries], digest_of(page)
        if (canonical := trail.canonical) and canonical not in own:
            await state.ask(frontier.add, self.found(site, [canonical], trail.entries[-1].depth))
            self.pool.add(site)
            entry = await state.ask(frontier.look_up, canonical)
            if self.block_on(canonical) or (entry and (entry.digest or not entry.visited_at)):
                trail.copy_of = canonical if entry else None
                raise Excluded(f"its canonical address is {redact(canonical)}", page.status)
        if len(page.text) >= _SOME_TEXT and digest != trail.entries[-1].digest:
            for twin in await state.ask(frontier.indexed_with, (site, digest)):
                if twin not in own:
                    trail.copy_of = twin
                    raise Excluded(f"it is a duplicate of {redact(twin)}", page.status)
        trail.digest, trail.has_content = digest, len(page.text) >= _REAL_TEXT

    async def read_sitemap(self, url: str) -> None:
        """Its site is the one whose robots.txt named it, wherever the file is kept."""
        trail = self.trails[url]
        [entry] = trail.entries
        response = await self._ask(trail, CONTROL_FILES)
        if not trail.unchanged:
            sitemap, site = sitemap_in(response), entry.site
            pages = {
                page: lastmod
                for listed, lastmod in sitemap.pages.items()
                if may_be_page(page := without_tracking(listed), site)
            }
            trail.found.append(self.found(site, pages))
            if entry.depth < _DEEPEST_SITEMAP:
                near = (site, site_of(entry.url))
                files = [each for each in sitemap.sitemaps if site_of(each) in near]
                trail.found.append(
                    self.found(site, files[:_MOST_SITEMAPS], entry.depth + 1, are_sitemaps=True)
                )
        self.remember(url, response)

    async def _ask(self, trail: Trail, policy: Policy, **options: Any) -> Response:
        for second_try in (False, True):
            entry = trail.entries[-1]
            if (site := site_of(entry.url)) not in self._well:
                await refuse_if_resting(self, site, policy)
            response = await self.fetch(entry.url, policy, headers=entry.conditions, **options)
            site = site_of(response.url)
            if (rest := await rest_if_busy(self, response, policy)) is None:
                if site not in self._well:
                    self._well.add(site)
                    self.runtime.state.tell(backoff.end, backoff.Rest(site, self.token))
                break
            self._well.discard(site)
            invited = response.status == 503 and header(response, "Retry-After")
            if second_try or not invited or rest > backoff.LONGEST_WAIT:
                break
        trail.unchanged = response.status == 304
        if trail.unchanged and not trail.entries[-1].conditions:
            raise Unread("it answered 304 to a request that was not conditional", 304)
        return response

    async def _steer(self, trail: Trail, target: str) -> dict[str, str]:
        """Lets a redirect through if its target is part of the crawl, and is not visited twice."""
        first = trail.entries[0]
        if not trail.named and site_of(target) != first.site:
            raise Excluded(f"it redirects to another site: {redact(target)}")
        if block := self.block_on(target):
            raise Excluded(f"it redirects, and {block.reason}")
        if not (entry := await self.take(target, first.depth, even_if_not_due=trail.named)):
            raise Excluded(f"it redirects to {redact(target)}, which is crawled under that address")
        trail.entries.append(entry)
        await self._admit(trail)
        return entry.conditions

    async def _admit(self, trail: Trail) -> None:
        """Raises `Closed` if the site's terms keep the trail's last address out of the index."""
        url = trail.entries[-1].url
        if block := self.block_on(url):
            raise Blocked(block.reason)
        terms = self._terms.get(origin_of(url))
        if not terms or terms.expires < self.runtime.now():
            terms = await self._learn_terms(url)
        trail.objection = terms.objection(url)
        # A reserved way in may still lead to pages that are not.
        is_way_in = trail.named or path_of(url) == "/"
        if trail.objection and (terms.no_search or not is_way_in):
            raise Closed(trail.objection)

    async def _learn_terms(self, url: str) -> Terms:
        state, site, origin = self.runtime.state, site_of(url), origin_of(url)
        await refuse_if_resting(self, site, self.policy)
        terms = await read_terms(self, url, self.policy, CONTROL_FILES)
        if len(self._terms) >= _REMEMBERED:
            self._terms.clear()
        self._terms[origin] = terms
        rules = frontier.SiteRules(site, origin, terms.fingerprint, terms.forbids)
        state.tell(frontier.apply_rules, rules)
        if terms.rules.sitemaps and not terms.no_search:
            files = filter(None, (resolve(each, origin) for each in terms.rules.sitemaps))
            state.tell(frontier.add, self.found(site, files, are_sitemaps=True))
            self.pool.add(site)
        return terms
