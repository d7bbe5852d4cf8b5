from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.items.base import Item, Reason, Url, Word, kind
from kodybot.items.findings import Finding
from kodybot.items.limits import Max
from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.policy import TODAS, Policy
from kodybot.storage.registry import Entry
from kodybot.tasks.clients import settle
from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas import offers, shown_price
from kodybot.todas.audit import StoreAudit, StoreAuditTask
from kodybot.todas.buy_button import State, buy_button
from kodybot.todas.checks import across_pages, pages, prices, search_engines, statements, store
from kodybot.todas.checks.prices import THE_PAGE, Statement
from kodybot.todas.checks.search_engines import RobotsFile
from kodybot.todas.checks.statements import Terms, conflicts, one_per_topic
from kodybot.todas.checks.store import PolicyAnswer
from kodybot.todas.shopify import Product, Variant, shown_currency
from kodybot.todas.steps.across_pages import find_duplicates
from kodybot.todas.steps.home_page import open_store
from kodybot.todas.steps.search_engines import read_sitemap
from kodybot.todas.storefront import POLICIES, Storefront, as_a_visitor, role_in_shop
from kodybot.todas.terms import TOPICS
from kodybot.todas.view import View
from kodybot.utils.phrases import phrase
from kodybot.utils.terminal import count
from kodybot.web import responses
from kodybot.web.sitemaps import sitemaps_named
from kodybot.web.urls import origin_of, site_of


@dataclass(kw_only=True)
class Prospect(Item):
    """What an audit from outside covered."""

    kind: str = kind("prospect")
    platform: Word | None
    pages_read: Annotated[list[Url], Max(25)]
    not_looked_at: Annotated[list[Reason], Max(40)]

    def summary(self) -> str:
        read = f"{self.platform or 'unknown platform'}, {count(len(self.pages_read), 'page')} read"
        return f"{read}. Not looked at: {'; '.join(self.not_looked_at)}"


PRODUCTS, COLLECTIONS, SITEMAP_FILES = 3, 2, 4
NEVER_FROM_OUTSIDE = (
    "the product list, feeds, search, the 404 page, UCP and the cart: they need the owner's mandate"
)


class Prospecting(StoreAuditTask):
    """Audits any shop from outside: home, product, collection and policy pages and the sitemap."""

    name = "todas_prospect"
    policy = TODAS.but(word="Prospektlasning", gap_covers_assets=True, keeps=(Finding, Prospect))
    borrows = (for_sitemaps(policy),)
    checks = (
        *(*store.OPEN, store.certificate_expiring, store.store_slow, *store.POLICIES),
        *(*pages.HEALTH, *pages.CRAFT, *pages.PRESENTATION, statements.contradiction),
        *(*search_engines.ROBOTS, search_engines.sitemap_broken),
        *(prices.price_differs, prices.stock_differs, *across_pages.DUPLICATES),
    )

    how_to_register = ""

    async def visit(self, url: str) -> AsyncIterator[Item]:
        audit = OutsideAudit(self, url)
        await audit.look_around(self.borrows[0])
        await settle(self, self.subject(url), audit.report)
        for item in audit.items:
            yield item
        if audit.report.checked:
            yield audit.overview()

    @cached_property
    def stores(self) -> dict[str, Entry]:
        return {}

    def store_of(self, url: str) -> Entry:
        return Entry("store", f"{origin_of(url)}/")


class OutsideAudit(StoreAudit):
    """Any shop. Its pages are where its own links and sitemap say, not in Shopify's places."""

    def __init__(self, task: Prospecting, url: str) -> None:
        super().__init__(task, task.store_of(url), {}, [])
        self.reads_terms = True
        self.platform: str | None = None
        self._sitemap: str | None = None
        self._found: dict[Role, list[str]] = {"product": [], "collection": []}
        self._policies: dict[str, str] = {}
        self._pages: dict[str, Role] = {}
        self._wanting: list[str] = []

    async def look_around(self, for_sitemaps: Policy) -> None:
        robots = await self._read_robots()
        if not await open_store(self):
            return
        await read_sitemap(self, for_sitemaps, SITEMAP_FILES)
        await self._read_some("collection", COLLECTIONS)
        await self._read_some("product", PRODUCTS)
        await self._read_policies()
        if robots:
            robots.pages += (url for urls in self._found.values() for url in urls[:1])
            self.examine(robots)
        find_duplicates(self)
        found = one_per_topic(conflicts(self.claims))
        for topic in TOPICS:
            if topic in found or not self.unread:
                self.examine(Terms(self.store.url, topic, topic, found.get(topic)))

    def overview(self) -> Prospect:
        unread = (f"{item.url}: {item.summary()}" for item in self.items)
        return Prospect(
            url=self.store.url,
            platform=self.platform,
            pages_read=list(self._pages),
            not_looked_at=[*unread, *self._wanting, NEVER_FROM_OUTSIDE],
        )

    def at(self, path: str) -> str:
        return (path == "/sitemap.xml" and self._sitemap) or super().at(path)

    def owns(self, url: str) -> bool:
        return site_of(url) in (site_of(self.store.url), site_of(self.root))

    def read(self, url: str, response: Response, role: Role | None = None) -> ShopPage | None:
        if role == "home":
            self.root = f"{origin_of(response.url)}/"
        if page := super().read(url, response, role):
            self._pages[url], front = page.role, Storefront(page)
            if role == "home":
                self.platform, self._policies = front.platform, front.policies()
            for wanted, found in self._found.items():
                found += front.pages(wanted)
            if page.role == "product":
                self._compare_prices(page)
        return page

    def _compare_prices(self, page: ShopPage) -> None:
        """Without the product list, a page can only be held against its own structured data."""
        if stated := offers.in_structured_data(page):
            currency = stated[0].currency
            listed, local = Product("", page.title, stated), shown_currency(page.document)
            view = View(page.document)
            shown = shown_price.on_page(view, local or currency, [listed.prices])
            if buy_button(view, listed).state is State.SOLD_OUT:
                shown.append(Variant(available=False))
            self.examine(
                Statement(page.url, THE_PAGE, shown, listed, currency, phrase("structured data"))
            )

    async def _read_robots(self) -> RobotsFile | None:
        """Afresh and first, so that the one answer serves both the checks and our own requests."""
        url = self.at("/robots.txt")
        try:
            response = await self.task.robots_file(url)
        except Unread as unread:
            self.skip(url, unread.reason, unread.status)
            return None
        if not self.accept(url, response):
            return None
        body = response.body if response.status == 200 else b""
        self._sitemap = next(iter(sitemaps_named(body, url)), None)
        return RobotsFile(url, response.status, body, [self.root])

    async def _read_some(self, role: Role, most: int) -> None:
        listed = (url for urls in self.listed.values() for url in urls if role_in_shop(url) == role)
        self._found[role] += filter(None, map(as_a_visitor, listed))
        if not (candidates := list(dict.fromkeys(self._found[role]))):
            self._wanting.append(f"{role} pages: none was found")
        for url in await self._open_ones(candidates[:100], most):
            await self.page(url, role)

    async def _open_ones(self, urls: Iterable[str], most: int) -> list[str]:
        """A closed page gives its place to the next, and the first few are reported."""
        chosen: list[str] = []
        for number, url in enumerate(urls):
            try:
                await self.task.check_allowed(url)
                chosen.append(url)
            except Unread as unread:
                if number < most:
                    self.skip(url, unread.reason)
            if len(chosen) == most:
                break
        return chosen

    async def _read_policies(self) -> None:
        if unlinked := [name for name in POLICIES if name not in self._policies]:
            self._wanting.append(f"policies ({', '.join(unlinked)}): no link was found")
        for url in dict.fromkeys(self._policies.values()):
            if url not in self._pages and (response := await self.get(url)):
                self.examine(PolicyAnswer(url, response.status))
                if response.status not in responses.GONE:
                    self.read(url, response, "policy")
