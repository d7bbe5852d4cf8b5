import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import Field

from kodybot.errors import Ending, Excluded, NotSent, RobotsDisallowed, Unread
from kodybot.items.base import Item, Skipped, Word
from kodybot.items.links import MOST_PLACES, LinkAnswer, Places, on_pages
from kodybot.kody import stored_links
from kodybot.kody.link_check import LINK_CHECK, ask, stored_answer, unknown
from kodybot.kody.pages import PAGES, PageReader
from kodybot.kody.site_crawl import HOW_TO_REGISTER, SITEMAPS, SiteArguments, SiteCrawl
from kodybot.policy import DEFAULT_GAP, Busy
from kodybot.storage import visits
from kodybot.storage.clients import subject_of
from kodybot.storage.robots import Key
from kodybot.tasks.clients import ClientTask, Recheck
from kodybot.web import responses
from kodybot.web.page_urls import may_be_page
from kodybot.web.private_paths import DoesSomething, is_action
from kodybot.web.urls import origin_of, site_of
from spiders.kody.link_check.review import MOST_LINKS, Review


@dataclass(kw_only=True)
class UncheckedLink(Skipped):
    verdict: Word = "unknown"
    found_on: Places = field(default_factory=list)

    def summary(self) -> str:
        return f"{self.reason}{on_pages(self.found_on)}"


REVIEW_PAGES = PAGES.but(when_busy=Busy.LEAVE_SITE)
REVIEW_SITEMAPS = SITEMAPS.but(when_busy=Busy.LEAVE_SITE)


def _pages_behind(wanted: Recheck) -> list[str]:
    """Those that the links stand on, and the customer's own that they lead to."""
    origins = set(map(origin_of, wanted.sources))
    targets = (url.partition("#")[0] for url in wanted.urls if origin_of(url) in origins)
    own = (url for url in targets if may_be_page(url, site_of(url)))
    return list(dict.fromkeys((*wanted.sources, *own)))


class LinkCheck(ClientTask):
    """Asks whether links still work: those named, or all on a customer's site."""

    name = "kody_link_check"
    policy = LINK_CHECK.but(keeps=(LinkAnswer,))
    borrows = (REVIEW_PAGES, REVIEW_SITEMAPS)
    skipped = UncheckedLink
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER

    class Arguments(SiteArguments):
        max_pages: int = Field(50, ge=1, le=1000)
        max_wait: int = Field(300, ge=0)

    args: Arguments

    collecting = False
    why_not_rechecked = "the link has been asked this week, and KodyBot asks it once a week at most"

    @classmethod
    def to_recheck(cls, subject: str, wanted: Recheck) -> dict[str, Any]:
        pages = _pages_behind(wanted)
        return {"site": pages[0], "max_pages": len(pages)} if pages else {"url": wanted.urls}

    def subject(self, url: str) -> str | None:
        """A link's answer is judged for whoever links to it, so its own site gets no visit."""
        return super().subject(url) if self.collecting else None

    async def visit(self, url: str) -> AsyncIterator[Item]:
        if self.collecting:
            async for unread in self.collect(url):
                yield unread
        else:
            yield await self.check(url)

    @cached_property
    def places(self) -> dict[str, list[str]]:
        """Each link, and the pages that it stands on."""
        return {}

    @cached_property
    def delays(self) -> defaultdict[str, float]:
        """The seconds of Crawl-delay that each site has cost this review."""
        return defaultdict(float)

    @cached_property
    def let_down(self) -> set[str]:
        """The clients with a link that a failure of ours has left unasked."""
        return set()

    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self, REVIEW_PAGES)

    async def run(self) -> None:
        self.collecting, sites = self.args.whole_sites, self.queued()
        self.is_partial = bool(self.recheck)
        await super().run()
        if self.collecting:
            self.collecting, self.total = False, 0
            asked = self.recheck.urls if self.recheck else self.places
            self.enqueue(url for url in asked if url in self.places)
            await self.pool.run()
            done = (site for site in sites if self.known_sites.of(site) not in self.let_down)
            calls = ((self.run_id, subject_of(site)) for site in done)
            await asyncio.gather(*(self.runtime.state.run(visits.finish, each) for each in calls))

    async def collect(self, site: str) -> AsyncIterator[Item]:
        """Notes the links on a site's pages, and yields the pages that could not be read."""
        state, review = self.runtime.state, Review(self.runtime.now)
        self.leave_pending("the review has not asked all its links")
        # Only reading a page again shows that a dead link has left it.
        first = await state.run(stored_links.pages_with_dead_links, subject := subject_of(site))
        first = _pages_behind(self.recheck) if self.recheck else first
        walk = SiteCrawl(self.reader, site, self.args.max_pages, lambda url: "other", first)
        async for url, read in walk.by_links(REVIEW_SITEMAPS):
            if not isinstance(read, Unread):
                if len(review.places) < MOST_LINKS:
                    review.note_page(url, read)
                    continue
                read = Unread(f"the site has more than the {MOST_LINKS:,} links of one review")
            review.note_unread(url, read)
            # A dead or closed address is reported once, as the link that it is.
            is_link = url != site and (url in review.places or url in first)
            if not (is_link and isinstance(read, RobotsDisallowed | Excluded)):
                reason = f"the page's links were not collected: {read.reason}"
                yield UncheckedLink(url=url, reason=reason, status=read.status)
        for url, target in walk.moved.items():
            review.note_move(url, target)
        for anchor in await self._save(subject, review):
            self.worst_finding = "error"
            yield replace(anchor, found_on=review.places[anchor.url])
        if walk.unread and not self.recheck:
            self.logger.warning(
                "%s has at least %d more pages than were read (-a max_pages=%d).",
                *(site, walk.unread, self.args.max_pages),
            )

    async def _save(self, subject: str, review: Review) -> list[LinkAnswer]:
        """Returns the dead anchors. The other links are left to be asked."""
        state, is_open = self.runtime.state, self._is_open
        stored = await asyncio.gather(*(state.run(stored_links.answers, u) for u in review.seen))
        anchors = list(review.anchor_answers())
        answers = [each for each in (*review.corrections(stored), *anchors) if is_open(each.url)]
        links = {p: [*filter(is_open, urls)] for p, urls in review.links.items() if is_open(p)}
        await state.run(stored_links.save_pages, stored_links.Pages(subject, links, answers))
        for link, pages in review.places.items():
            if "#" not in link:
                self.places[link] = [*self.places.get(link, ()), *pages][:MOST_PLACES]
        return [anchor for anchor in anchors if anchor.verdict == "dead"]

    async def check(self, url: str) -> LinkAnswer | UncheckedLink:
        found_on = self.places.get(url, [])
        state = self.runtime.state
        if not found_on and self._is_open(url):
            await state.run(stored_links.save_named, url)
        try:
            answer = await stored_answer(self, url) or await self._ask(url)
        except Unread as unread:
            if responses.ending(unread) in (Ending.SITE_FAILED, Ending.REFUSED):
                await state.run(stored_links.save_answers, unknown(self, url, unread.reason))
            elif unread.ending is Ending.WE_FAILED:
                self.let_down.update(map(self.known_sites.of, found_on))
            return UncheckedLink(
                url=url, reason=unread.reason, status=unread.status, found_on=found_on
            )
        if answer.verdict == "dead":
            self.worst_finding = "error"
        return replace(answer, found_on=found_on)

    async def _ask(self, url: str) -> LinkAnswer:
        if url in self.places and is_action(url):
            raise DoesSomething
        await self._spend_delay(url)
        return await ask(self, url, self.policy)

    async def _spend_delay(self, url: str) -> None:
        """Raises `NotSent` if the site's Crawl-delay would take the review past `max_wait`."""
        site, robots, key = site_of(url), self.runtime.robots, Key(origin_of(url), self.token)
        known = robots.known(key)
        has_no_delay = known and known.rules.crawl_delay <= DEFAULT_GAP
        if has_no_delay or (site, self.token) in self.runtime.left_sites:
            return
        await self.check_allowed(url)
        if (delay := (await robots.reading(key, self.policy)).rules.crawl_delay) > DEFAULT_GAP:
            if self.delays[site] + delay > self.args.max_wait:
                raise NotSent(
                    f"robots.txt asks for a Crawl-delay of {delay:g} s, and a review waits "
                    f"{self.args.max_wait} s in all for one site (-a max_wait=)"
                )
            self.delays[site] += delay

    def _is_open(self, url: str) -> bool:
        return not self.runtime.blocks.find(self.policy.bot, url.partition("#")[0])
