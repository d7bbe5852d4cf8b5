"""A task that takes its addresses from the frontier, and reports back what became of each."""

import asyncio
import math
import re
from collections.abc import Awaitable, Iterable
from typing import Any

from pydantic import PositiveInt

from kodybot.codai import failures, frontier, index
from kodybot.codai.frontier import Entry, Found
from kodybot.codai.items import IN_THE_INDEX
from kodybot.codai.refreshing import HAS_LEFT, remove_expired
from kodybot.codai.revisits import LASTING, RedirectChain, outcomes
from kodybot.errors import NotSent, Unread
from kodybot.storage.blocks import Block
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.tasks.pool import SIZE
from kodybot.web.canonical import without_tracking
from kodybot.web.urls import host_of, site_of
from spiders.codai.crawler.outages import Outages

MOST_EMPTY_STEPS = 30
"""Links in a row that are followed through pages with next to no text, as in a calendar."""

# How a process watches the sites that others are at.
_SOON, _LOOKS_A_SECOND = 0.1, 1000
_IS_SITEMAP = re.compile(r"sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$", re.IGNORECASE).search


class FrontierTask(Task):
    withholds = IN_THE_INDEX
    needs_addresses = False
    how_to_register = "scrapy sites add URL --bot codai"

    class Arguments(arguments.Arguments):
        max_pages: PositiveInt | None = None
        max_per_site: PositiveInt = 50_000

    args: Arguments

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.total = 0
        self.chains: dict[str, RedirectChain] = {}
        """The visits under way, by the address that `visit()` was given."""
        self.outages = Outages(self)
        self._started, self._watching = 0.0, 0
        self._seeds: list[str] = []
        self._pages_left: int | None = self.args.max_pages
        self._full_sites: set[str] = set()

    def prepare(self) -> None:
        if not self.queues:
            self._seeds = [entry.url for entry in self.registry("seed")]
        super().prepare()
        self.runtime.index  # noqa: B018
        if not self.queues:
            with self.runtime.state.database.reading() as connection:
                known = self._seeds + frontier.some_addresses(connection)
            self.runtime.address_filter.require_operator_for(map(host_of, known))

    def pool_size(self) -> int:
        return SIZE if self._pages_left is None else min(SIZE, self._pages_left)

    async def run(self) -> None:
        state = self.runtime.state
        # What this run visits comes due after this moment, so the run ends.
        self._started = self.runtime.now()
        given = [*self._seeds, *self.queued()]
        lots = (self._given(url) for url in given if not self.block_on(url))
        await asyncio.gather(*(state.run(frontier.add, lot) for lot in lots))
        await remove_expired(self)
        if not self.queues:
            for site in await state.run(frontier.due_sites, self._started):
                self.pool.add(site)
        renewing = asyncio.create_task(self._renew_holds())
        try:
            await super().run()
        finally:
            renewing.cancel()
        await self.skip_all(self.queued(), "max_pages was reached; it stays in the frontier")

    async def visit_next(self, site: str) -> bool:
        state, queue = self.runtime.state, self.queues.get(site)
        turn = frontier.WorkRequest(site, self.token, self._started)
        if queue:
            more = await self._visit_named(turn, queue.popleft())
        elif entry := await state.run(frontier.take_next, turn):
            more = await self._visit_chain(turn, entry.url, RedirectChain([entry], named=False))
        elif more := await state.run(frontier.has_due, turn):
            # Another process holds what is due. It will finish it, or its hold will run out.
            self._watching += 1
            await asyncio.sleep(max(_SOON, self._watching / _LOOKS_A_SECOND))
            self._watching -= 1
        return bool(queue) or (more and (site, self.token) not in self.runtime.left_sites)

    async def attempt(self, url: str, work: Awaitable[object]) -> Unread | None:
        unread, entry = await super().attempt(url, work), self.chains[url].entries[0]
        is_failure = unread and not isinstance(unread, LASTING) and failures.counts(unread)
        if unread and is_failure and entry.streak.at(self.runtime.now()).is_too_long:
            unread.reason = failures.for_weeks(unread) + HAS_LEFT * bool(entry.digest)
        return unread

    def block_on(self, url: str) -> Block | None:
        return self.runtime.blocks.find(self.policy.bot, url)

    def found(self, site: str, urls: Iterable[str], depth: int = 0, **options: Any) -> Found:
        """Addresses for the frontier, without those that are blocked."""
        wanted = [url for url in urls if not self.block_on(url)]
        kept = {url: urls[url] for url in wanted} if isinstance(urls, dict) else wanted
        return Found(site, kept, self.args.max_per_site, depth, any_spelling=True, **options)

    async def take(self, url: str, depth: int, even_if_not_due: bool) -> Entry | None:
        """Holds an address for this visit, unless another has it or has had it."""
        lot = Found(site_of(url), [url], depth=depth)
        due_by = math.inf if even_if_not_due else self._started
        return await self.runtime.state.run(frontier.take, (lot, due_by))

    def _given(self, url: str) -> Found:
        return Found(site_of(url), [without_tracking(url)], are_sitemaps=bool(_IS_SITEMAP(url)))

    async def _visit_named(self, turn: frontier.WorkRequest, url: str) -> bool:
        """A named address is visited even if it is not due, but once for all runs under way."""
        state, address = self.runtime.state, without_tracking(url)
        try:
            while not (block := self.block_on(url)):
                if entry := await self.take(address, 0, even_if_not_due=True):
                    if not self._started <= (entry.visited_at or 0) <= self.runtime.now():
                        return await self._visit_chain(
                            turn, url, RedirectChain([entry], named=True)
                        )
                    state.submit(frontier.give_back, address)
                    raise NotSent("it has already been visited since this run began")
                await asyncio.sleep(1)
            raise NotSent(block.reason)
        except NotSent as unread:
            await self.skip(url, unread.reason)
        return await state.run(frontier.has_due, turn)

    async def _visit_chain(
        self, turn: frontier.WorkRequest, url: str, chain: RedirectChain
    ) -> bool:
        state = self.runtime.state
        self.chains[url] = chain
        try:
            unread = await self.run_visit(url)
            visits = outcomes(chain, unread, max(self.runtime.now(), self._started + 0.001))
            settled = not unread or isinstance(unread, LASTING)
            # A killed run may have indexed a page that the frontier does not know to be indexed.
            gone = [
                after.url
                for _, after in visits
                if (settled or after.streak.is_too_long) and not (after.digest or after.is_sitemap)
            ]
            if gone:
                await self.runtime.index.run(index.remove, gone)
        except BaseException:
            for entry in chain.entries:
                state.submit(frontier.give_back, entry.url)
            raise
        finally:
            del self.chains[url]
        self._count(chain, unread)
        last = chain.entries[-1]
        for entry in chain.entries:
            if self.block_on(entry.url):
                state.submit(frontier.forget, entry.url)
        depth = 0 if chain.has_content else last.depth + 1
        if chain.links and depth <= MOST_EMPTY_STEPS:
            chain.found.append(self.found(site_of(last.url), chain.links, depth))
        # Only now that the index has the page: a kill in between costs a download, not the page.
        finished = await state.run(frontier.finish, frontier.Report(turn, visits, chain.found))
        for lot in chain.found:
            if lot.site != turn.site:
                self.pool.add(lot.site)
        if finished.over_budget and turn.site not in self._full_sites:
            self._full_sites.add(turn.site)
            budget = f"max_per_site={self.args.max_per_site}"
            await self.skip(finished.over_budget, f"it and others are beyond the budget ({budget})")
        if await self.outages.note(last, unread):
            return await state.run(frontier.has_due, turn)
        return finished.more_due

    def _count(self, chain: RedirectChain, unread: Unread | None) -> None:
        was_sent = len(chain.entries) > 1 or not isinstance(unread, NotSent)
        if self._pages_left and was_sent and not chain.entries[0].is_sitemap:
            self._pages_left -= 1

    async def _renew_holds(self) -> None:
        while True:
            await asyncio.sleep(frontier.HOLD / 3)
            for chain in self.chains.values():
                for entry in chain.entries:
                    self.runtime.state.submit(frontier.renew, entry.url)
