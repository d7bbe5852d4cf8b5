import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy.http import Response

from kodybot.codai import frontier, index
from kodybot.codai.article import digest_of, take_indexed_page
from kodybot.codai.indexing_rules import IndexingRules, for_control_files, read_rules
from kodybot.codai.items import IndexedPage
from kodybot.codai.revisits import RedirectChain
from kodybot.errors import Excluded, RobotsDisallowed, Unread
from kodybot.items.base import Item, Url, kind
from kodybot.policy import CODAI, Busy, Policy
from kodybot.policy.schedule import EVERY_HOUR, Schedule
from kodybot.storage.blocks import Blocked
from kodybot.tasks.link_extractor import LinkExtractor
from kodybot.tasks.sitemaps import sitemap_in
from kodybot.web.canonical import without_tracking
from kodybot.web.directives import Directives
from kodybot.web.page_urls import may_be_page
from kodybot.web.private_paths import DoesSomething, is_action
from kodybot.web.responses import header_lines
from kodybot.web.urls import origin_of, path_of, redact, resolve, site_of
from kodybot.web.validators import Validators
from spiders.codai.crawler.canonical import canonical_of
from spiders.codai.crawler.frontier_task import FrontierTask


@dataclass(kw_only=True)
class Unchanged(Item):
    """The site answered 304, so the page was not downloaded again."""

    kind: str = kind("unchanged")
    final_url: Url
    status: int = 304


CRAWL = CODAI.but(when_busy=CODAI.when_busy | Busy.TRY_AGAIN)
CONTROL_FILES = for_control_files(CRAWL)

# With less text, a page is mostly its links, and the same text says little about two pages.
_SOME_TEXT, _REAL_TEXT = 200, 500
_MOST_SITEMAPS, _DEEPEST_SITEMAP = 1000, 3
_REMEMBERED = 20_000


class Crawler(FrontierTask):
    """Crawls sites into the search index, and revisits the pages that are due."""

    name = "codai_crawler"
    policy = CRAWL.but(keeps=(IndexedPage, Unchanged))
    schedule = Schedule(hours=EVERY_HOUR, minute=5, needs="seed")
    may_overlap = True
    borrows = (CONTROL_FILES,)

    async def visit(self, url: str) -> AsyncIterator[IndexedPage | Unchanged]:
        chain = self.chains[url]
        if chain.entries[0].is_sitemap:
            await self.read_sitemap(url)
            return
        await self._admit(chain)
        on_redirect = partial(self._on_redirect, chain)
        item = self.read(url, await self._ask(chain, self.policy, on_redirect=on_redirect))
        if isinstance(item, IndexedPage):
            await self.refuse_copy(item)
        yield item

    def read(self, url: str, response: Response) -> IndexedPage | Unchanged:
        page = None if response.status == 304 else self.page_in(response)
        headers, now = header_lines(response), self.runtime.now()
        directives = Directives.read(self.token, headers, page.meta if page else ())
        if page and not directives.nofollow:
            self.chains[url].links = self._link_extractor.new_links(page)
        # These can be withdrawn while the page stays the same, and a 304 would hide that.
        outside = self.chains[url].objection or Directives.read(self.token, headers).objection_at(
            now
        )
        if not outside:
            self.remember(url, response)
        if objection := outside or directives.objection_at(now):
            raise Excluded(objection, response.status)
        if not page:
            self.runtime.index.submit(index.confirm, (response.url, directives))
            return Unchanged(url=url, final_url=response.url)
        self.chains[url].canonical = canonical_of(page, headers)
        return take_indexed_page(page, url, response.status, directives)

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self._link_extractor = LinkExtractor()
        self._terms: dict[str, IndexingRules] = {}

    def remember(self, url: str, response: Response) -> None:
        """Makes the next visit conditional on this answer."""
        chain = self.chains[url]
        if chain.unchanged:
            chain.validators = (chain.entries[-1].etag, chain.entries[-1].last_modified)
        else:
            chain.validators = Validators.of(response)

    async def refuse_copy(self, page: IndexedPage) -> None:
        """Raises `Excluded` if the index has this page under another address, or is about to."""
        chain, state, site = self.chains[page.url], self.runtime.state, site_of(page.final_url)
        own, digest = [entry.url for entry in chain.entries], digest_of(page)
        if (canonical := chain.canonical) and canonical not in own:
            await state.run(frontier.add, self.found(site, [canonical], chain.entries[-1].depth))
            self.pool.add(site)
            entry = await state.run(frontier.look_up, canonical)
            if self.block_on(canonical) or (entry and (entry.digest or not entry.visited_at)):
                chain.copy_of = canonical if entry else None
                raise Excluded(f"its canonical address is {redact(canonical)}", page.status)
        if len(page.text) >= _SOME_TEXT and digest != chain.entries[-1].digest:
            for twin in await state.run(frontier.indexed_with, (site, digest)):
                if twin not in own:
                    chain.copy_of = twin
                    raise Excluded(f"it is a duplicate of {redact(twin)}", page.status)
        chain.digest, chain.has_content = digest, len(page.text) >= _REAL_TEXT

    async def read_sitemap(self, url: str) -> None:
        """Its site is the one whose robots.txt named it, wherever the file is kept."""
        chain = self.chains[url]
        [entry] = chain.entries
        response = await self._ask(chain, CONTROL_FILES)
        if not chain.unchanged:
            sitemap, site = sitemap_in(response), entry.site
            pages = {
                page: lastmod
                for listed, lastmod in sitemap.pages.items()
                if may_be_page(page := without_tracking(listed), site)
            }
            chain.found.append(self.found(site, pages))
            if entry.depth < _DEEPEST_SITEMAP:
                near = (site, site_of(entry.url))
                files = [each for each in sitemap.sitemaps if site_of(each) in near]
                chain.found.append(
                    self.found(site, files[:_MOST_SITEMAPS], entry.depth + 1, are_sitemaps=True)
                )
        self.remember(url, response)

    async def _ask(self, chain: RedirectChain, policy: Policy, **options: Any) -> Response:
        entry = chain.entries[-1]
        response = await self.fetch(entry.url, policy, headers=entry.conditions, **options)
        chain.unchanged = response.status == 304
        if chain.unchanged and not chain.entries[-1].conditions:
            raise Unread("it answered 304 to a request that was not conditional", 304)
        return response

    async def _on_redirect(self, chain: RedirectChain, target: str) -> dict[str, str]:
        """Lets a redirect through if its target is part of the crawl, and is not visited twice."""
        first = chain.entries[0]
        if not chain.named and site_of(target) != first.site:
            raise Excluded(f"it redirects to another site: {redact(target)}")
        if block := self.block_on(target):
            raise Excluded(f"it redirects, and {block.reason}")
        if not (entry := await self.take(target, first.depth, even_if_not_due=chain.named)):
            chain.redirects_to = redact(target)
            raise Excluded(f"it redirects to {redact(target)}, which is crawled under that address")
        chain.entries.append(entry)
        await self._admit(chain)
        return entry.conditions

    async def _admit(self, chain: RedirectChain) -> None:
        """Raises `RobotsDisallowed` if the site keeps the chain's last address out of the index."""
        url = chain.entries[-1].url
        if block := self.block_on(url):
            raise Blocked(block.reason)
        if is_action(url) and not (chain.named and len(chain.entries) == 1):
            raise DoesSomething
        terms = self._terms.get(origin_of(url))
        if not terms or terms.expires < self.runtime.now():
            terms = await self._learn_rules(url)
        chain.objection = terms.objection(url)
        # A reserved way in may still lead to pages that are not.
        is_way_in = chain.named or path_of(url) == "/"
        if chain.objection and (terms.no_search or not is_way_in):
            raise RobotsDisallowed(chain.objection)

    async def _learn_rules(self, url: str) -> IndexingRules:
        state, site, origin = self.runtime.state, site_of(url), origin_of(url)
        terms = await read_rules(self, url, self.policy, CONTROL_FILES)
        if len(self._terms) >= _REMEMBERED:
            self._terms.clear()
        self._terms[origin] = terms
        if terms.rules.sitemaps and not terms.no_search:
            files = filter(None, (resolve(each, origin) for each in terms.rules.sitemaps))
            state.submit(frontier.add, self.found(site, files, are_sitemaps=True))
            self.pool.add(site)
        rules = frontier.SiteRules(site, origin, terms.fingerprint)
        if await state.run(frontier.rules_changed, rules):
            await self._apply(rules, terms)
        return terms

    async def _apply(self, rules: frontier.SiteRules, terms: IndexingRules) -> None:
        """Makes the indexed pages that the rules forbid due. It holds no lock, nor the loop."""
        state = self.runtime.state
        for url in await asyncio.to_thread(frontier.indexed_at, state.database, *rules[:2]):
            if terms.forbids(url):
                state.submit(frontier.make_due, url)
            await asyncio.sleep(0)
        await state.run(frontier.note_applied, rules)
