"""One visit to one store: what is known of it so far, and what the checks found."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.items.base import Item
from kodybot.items.findings import Case, Finding
from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.policy import ANY_TYPE
from kodybot.storage import findings
from kodybot.storage.registry import Entry
from kodybot.tasks.checks import Check, Report
from kodybot.tasks.clients import ClientTask, Recheck, settle
from kodybot.tasks.second_look import PAUSE
from kodybot.todas import store_notes
from kodybot.todas.checks.across_pages import Tag
from kodybot.todas.checks.pages import Answered
from kodybot.todas.checks.store import HomePage
from kodybot.todas.frame import Frame
from kodybot.todas.items import StoreVisit
from kodybot.todas.market import Market
from kodybot.todas.pinned import advertised, spelt
from kodybot.todas.reader import StoreReader
from kodybot.todas.shopify import Product
from kodybot.todas.snippets import NOTE, Snippet, snippet_of
from kodybot.todas.store import OWNER, StoreTask
from kodybot.todas.tags import TAGGED, tags_in
from kodybot.todas.terms import Claim, claims_on
from kodybot.todas.terms.passages import Reader
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.urls import path_of

MOST_PAGES = 25
AUDIT = OWNER.but(reads=ANY_TYPE, keeps=(Finding, StoreVisit))
SINGLE_PAGES = AUDIT.but(max_pages_per_site=MOST_PAGES)

_MOST_LINKS = 2000
# Searching a page's scripts costs more than parsing it, and pages of one kind have the same.
_MOST_FOR_TAGS = 4

T = TypeVar("T")


class StoreAudit(StoreReader):
    task: "StoreAuditTask"

    def __init__(
        self, task: "StoreAuditTask", store: Entry, notes: dict[str, Any], earlier: list[Case]
    ) -> None:
        super().__init__(task, store)
        self.notes = notes
        """Kept from visit to visit."""
        self.earlier = earlier
        """What was open when the visit began, page by page, whichever task found it."""
        self.muted: list[Case] = []
        """Those of them that are muted."""
        self.report = Report(task.checks)
        for case in earlier:
            self.report.reopened.setdefault(case.url, set()).add(case.check)
        self.root = store.url
        """Where the store's address ends, if that is on one of its own hosts."""
        self.language = self.myshopify_host = ""
        self.market = Market()
        self.frame: Frame | None = None
        self.products: dict[str, Product] = {}
        """By handle: the part of the catalogue that has been read."""
        self.stated_products = 0
        """How many the store says that it has, if it does."""
        self.has_all_products = self.has_lost_products = False
        self.sample: list[Product] = []
        self.listed: dict[Role, list[str]] = {}
        """The first pages of each role in the sitemap."""
        self.mapped: Collection[str] = ()
        """The products and collections that the sitemap lists, if all of it was read."""
        self.links: dict[str, str] = {}
        """Each link inside the store, with the first page that had it."""
        self.reads_terms = False
        self.terms_reader = Reader()
        self.claims: list[Claim] = []
        self.home: Response | None = None
        self.snippets: dict[str, Snippet] = {}
        self.tags: dict[str, frozenset[str]] = {}

    @cached_property
    def pinned(self) -> list[str]:
        """They are meant to be there. Not to be asked for before the product list is read."""
        adverts = self.task.advertised.get(self.task.known_sites.of(self.store.url), ())
        return list(map(self.at, spelt((*self.store.pinned, *adverts), self.products)))

    def at(self, path: str) -> str:
        return self.root + path.removeprefix("/")

    def product_url(self, product: Product) -> str:
        return self.at(product.path)

    def examine(self, fact: object) -> None:
        self.report.examine(fact)

    def examine_failure(self, url: str, role: Role = "page") -> None:
        """For a page that `get` did not return, in case that was the site's doing."""
        if url in self.failures:
            self.examine(Answered(url, 0, role, self.failures[url]))

    @contextmanager
    def apart(self) -> Iterator[Report]:
        """What is found meanwhile goes to a report of its own, which may be merged or dropped."""
        kept, self.report = self.report, replace(self.report, found=[], checked=set())
        try:
            yield self.report
        finally:
            self.report = kept

    def is_news(self, report: Report) -> bool:
        """Whether it has an error that would alarm someone, in a task that can ask again."""
        known = {(each.check, each.url, each.about) for each in self.earlier}
        return not self.policy.max_pages_per_site and any(
            each.severity in ("error", "critical")
            and (each.check, each.url, each.about) not in known
            for each in report.found
        )

    async def pause(self) -> None:
        """Before a second look."""
        await asyncio.sleep(PAUSE)

    async def twice(self, step: Callable[[], Awaitable[T]]) -> T:
        """Takes a step, and again if a bad answer gave a new error. Then only the second counts."""
        notes, failures = dict(self.notes), len(self.failures)
        with self.apart() as report:
            result = await step()
        if len(self.failures) > failures or not self.is_news(report):
            self.report.merge(report)
            return result
        self.notes = notes
        await self.pause()
        return await step()

    def is_open(self) -> None:
        self.examine(HomePage(self.store.url, "open"))

    async def page(self, url: str, role: Role | None = None) -> ShopPage | None:
        if response := await self.get(url):
            return self.read(url, response, role)
        self.examine_failure(url, role or "page")
        return None

    def read(self, url: str, response: Response, role: Role | None = None) -> ShopPage | None:
        """Runs the page checks on an answer."""
        answered = Answered(url, response.status, role or "page")
        if role and response.status < 400 and not responses.is_html(response):
            answered.failure = f"It is not an HTML page ({responses.type_name(response)})."
        self.examine(answered)
        if answered.failure or response.status >= 400:
            return None
        try:
            document = self.task.page_in(response)
        except Unread as unread:
            self.skip(url, unread.reason, unread.status)
            return None
        # After a redirect it may be another kind of page than the one asked for.
        role = role if path_of(response.url) == path_of(url) or role == "home" else None
        page = ShopPage(url, document, responses.header_lines(response), role)
        self.examine(page)
        self.snippets[url] = snippet_of(page)
        alike = sum(self.snippets[each].role == page.role for each in self.tags if each != url)
        if page.role in TAGGED and alike < _MOST_FOR_TAGS and self.report.wants(Tag):
            self.tags[url] = tags_in(document)
        if role == "home":
            self.home = response
        if self.reads_terms:
            self.claims += claims_on(page, self.terms_reader)
        has_links = self.report.checks and (self.reads_terms or page.role == "home")
        if has_links and len(self.links) < _MOST_LINKS:
            for link in filter(self.owns, page.links[:_MOST_LINKS]):
                self.links.setdefault(link, url)
        return page

    def next_of(self, name: str, choices: list[Any], most: int) -> list[Any]:
        """A few of the choices, going on from where the last visit stopped."""
        start = self.notes.get(name, 0) % max(len(choices), 1)
        self.notes[name] = start + most
        return (choices[start:] + choices[:start])[:most]


class StoreAuditTask(StoreTask, ClientTask):
    checks: ClassVar[tuple[Check, ...]] = ()

    @abstractmethod
    async def look(self, audit: StoreAudit) -> None:
        """Takes the task's steps in one store."""

    async def look_again(self, audit: StoreAudit, cases: list[Case]) -> None:
        """For findings that no single page shows."""
        await self.look(audit)

    @classmethod
    def to_recheck(cls, subject: str, wanted: Recheck) -> dict[str, Any]:
        return {"url": [url for url in wanted.urls if url.startswith(subject)] or subject}

    def conclude(self, audit: StoreAudit) -> Iterable[Item]:
        """The task's own results, besides findings."""
        return ()

    @cached_property
    def advertised(self) -> dict[str, list[str]]:
        return advertised(self.known_sites)

    def subject(self, url: str) -> str:
        return self.store_of(url).url

    async def visit(self, url: str) -> AsyncIterator[Item]:
        state = self.runtime.state
        loading = state.run(store_notes.load, url)
        earlier = await state.run(findings.still_open, (self.bot, url))
        audit = StoreAudit(self, self.store_of(url), dict(notes := await loading), earlier)
        if earlier:
            audit.muted = await state.run(store_notes.muted, (url, earlier))
        if self.recheck:
            # The steps import this module.
            from kodybot.todas.steps.again import recheck

            await recheck(audit, self.recheck)
            # Or a repaired page's old title would be found again, as its twin is read.
            audit.notes = {name: note for name, note in audit.notes.items() if name == NOTE}
        else:
            await self.look(audit)
        changed = {name: note for name, note in audit.notes.items() if note != notes.get(name)}
        # Queued together, so they commit together: what is noted has also been judged.
        state.submit(store_notes.save, (url, changed))
        settled = await settle(self, url, audit.report)
        for item in (*audit.items, *self.conclude(audit)):
            yield item
        if audit.report.checked and not self.recheck:
            states = [finding.state for finding in settled]
            yield StoreVisit(
                url=url,
                answers=len(audit.statuses),
                unread=len(audit.unread),
                checks=len({key[0] for key in audit.report.checked}),
                new=states.count("new"),
                open=states.count("open"),
                resolved=states.count("resolved"),
            )


class WatchTask(StoreAuditTask):
    """A part of the watch, which an owner can have turned off."""

    def objection(self, store: Entry) -> str | None:
        return (
            phrase("its watch is turned off") if store.status == "off" else super().objection(store)
        )
