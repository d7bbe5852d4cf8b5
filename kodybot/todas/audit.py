"""One visit to one store: what has been read, what could not be, and what the checks found."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any, ClassVar

from scrapy.http import Response

from kodybot.errors import NotSent, Unread
from kodybot.items.base import Item, Skipped
from kodybot.items.findings import Finding
from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.policy import ANY_TYPE, Policy
from kodybot.storage import findings
from kodybot.storage.registry import Entry
from kodybot.todas import store_notes
from kodybot.todas.checks.base import Check, Report
from kodybot.todas.checks.pages import Answered
from kodybot.todas.checks.store import HomePage
from kodybot.todas.findings import settle
from kodybot.todas.items import StoreVisit
from kodybot.todas.shopify import Product
from kodybot.todas.store import OWNER, StoreTask
from kodybot.todas.terms import Claim, claims_in
from kodybot.web import responses
from kodybot.web.private_paths import is_private
from kodybot.web.urls import authority_of, path_of, redact

WATCH = "todas_night_watch"
"""The scope of the night watch's and the checkout test's findings, so that one fault is one."""
MOST_PAGES = 25
AUDIT = OWNER.but(reads=ANY_TYPE, keeps=(Finding, StoreVisit))
SINGLE_PAGES = AUDIT.but(max_pages_per_site=MOST_PAGES)

_MOST_REFUSALS = 3
_MOST_LINKS = 2000


async def stay_public(target: str) -> Mapping[str, str]:
    if is_private(target):
        raise Unread("it redirects to a cart, checkout or login, which is not followed")
    return {}


class StoreAudit:
    def __init__(
        self, task: "StoreAuditTask", store: Entry, notes: dict[str, Any], earlier: list[Finding]
    ) -> None:
        self.task, self.store = task, store
        self.notes = notes
        """Kept from visit to visit."""
        self.earlier = earlier
        """The findings that were open when the visit began."""
        self.report = Report(task.checks)
        self.items: list[Item] = []
        self.root = store.url
        """Where the store's address ends, if that is on one of its own hosts."""
        self.statuses: dict[str, int] = {}
        self.unread: set[str] = set()
        self.language = self.country = self.myshopify_host = self.shown_currency = ""
        self.currency = ""
        """That of the product list."""
        self.products: dict[str, Product] = {}
        """By handle: the part of the catalogue that has been read."""
        self.has_all_products = False
        self.sample: list[Product] = []
        self.listed: dict[Role, list[str]] = {}
        """The first pages of each role in the sitemap."""
        self.links: dict[str, str] = {}
        """Each link inside the store, with the first page that had it."""
        self.reads_terms = False
        self.claims: list[Claim] = []
        self._refusals = 0

    def at(self, path: str) -> str:
        return self.root + path.removeprefix("/")

    def owns(self, url: str) -> bool:
        return authority_of(url) in self.store.own_hosts

    def product_url(self, product: Product) -> str:
        return self.at(product.path)

    def examine(self, fact: object) -> None:
        self.report.examine(fact)

    def is_open(self) -> None:
        self.examine(HomePage(self.store.url, "open"))

    def skip(self, url: str, reason: str, status: int | None = None) -> None:
        if url not in self.unread:
            self.unread.add(url)
            self.items.append(Skipped(url=redact(url), reason=reason, status=status))

    def require_not_refused(self, url: str) -> None:
        if self._refusals >= _MOST_REFUSALS and self.owns(url):
            raise NotSent(f"the store refused {_MOST_REFUSALS} requests in a row, so it was left")

    async def fetch(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        self.require_not_refused(url)
        try:
            response = await self.task.fetch(
                url, policy, own_hosts=self.store.own_hosts, on_redirect=stay_public, **options
            )
        except Unread as unread:
            self._refusals += unread.status in responses.BUSY and self.owns(url)
            raise
        return self.count_refusal(url, response)

    def count_refusal(self, url: str, response: Response) -> Response:
        if self.owns(url):
            self._refusals = self._refusals + 1 if responses.refusal(response) else 0
        return response

    async def get(self, url: str, policy: Policy | None = None, **options: Any) -> Response | None:
        """The answer, unless it says nothing about the address. That is noted as skipped."""
        if url in self.unread:
            return None
        try:
            return self.accept(url, await self.fetch(url, policy, **options))
        except Unread as unread:
            self.skip(url, unread.reason, unread.status)
            return None

    def accept(self, url: str, response: Response) -> Response | None:
        if refusal := responses.refusal(response):
            self.skip(url, refusal, response.status)
        elif path_of(response.url).endswith("/password") and response.url != url:
            self.skip(url, "it is behind the store's password")
        else:
            self.statuses[url] = response.status
            return response
        return None

    async def page(self, url: str, role: Role | None = None) -> ShopPage | None:
        response = await self.get(url)
        return self.read(url, response, role) if response else None

    def read(self, url: str, response: Response, role: Role | None = None) -> ShopPage | None:
        """Runs the page checks on an answer."""
        self.examine(Answered(url, response.status, role or "page"))
        if response.status >= 400:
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
        if self.reads_terms:
            self.claims += claims_in(page.lines, url)
        if (self.reads_terms or page.role == "home") and len(self.links) < _MOST_LINKS:
            for link in filter(self.owns, page.links[:_MOST_LINKS]):
                self.links.setdefault(link, url)
        return page

    def has_read(self, urls: Iterable[str]) -> bool:
        """Whether each of these pages has been read in this visit, or is gone."""
        return all(
            self.statuses.get(url) in (200, *responses.GONE) and url not in self.unread
            for url in urls
        )

    def next_of(self, name: str, choices: list[Any], most: int) -> list[Any]:
        """A few of the choices, going on from where the last visit stopped."""
        start = self.notes.get(name, 0) % max(len(choices), 1)
        self.notes[name] = start + most
        return (choices[start:] + choices[:start])[:most]


class StoreAuditTask(StoreTask):
    checks: ClassVar[tuple[Check, ...]] = ()
    scope: ClassVar[str] = ""

    @abstractmethod
    async def look(self, audit: StoreAudit) -> None:
        """Takes the task's steps in one store."""

    def conclude(self, audit: StoreAudit) -> Iterable[Item]:
        """The task's own results, besides findings."""
        return ()

    async def visit(self, url: str) -> AsyncIterator[Item]:
        state, store, scope = self.runtime.state, self.store_of(url), self.scope or self.name
        loading = state.run(store_notes.load, url)
        earlier = await state.run(findings.still_open, (scope, url))
        audit = StoreAudit(self, store, dict(notes := await loading), earlier)
        await self.look(audit)
        changed = {name: note for name, note in audit.notes.items() if note != notes.get(name)}
        state.submit(store_notes.save, (url, changed))
        settled = await settle(self, url, audit.report, scope)
        for item in (*settled, *audit.items, *self.conclude(audit)):
            yield item
        if audit.report.checked:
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

    scope = WATCH

    def objection(self, store: Entry) -> str | None:
        return "its watch is turned off" if store.status == "off" else super().objection(store)
