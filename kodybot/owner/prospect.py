"""The audit from outside: the owner's checks, on what a visitor sees and robots.txt allows."""

from collections.abc import Iterable
from functools import cached_property

from scrapy.http import Response

from kodybot.checks.prices import THE_PAGE, Statement
from kodybot.checks.search_engines import RobotsFile
from kodybot.checks.statements import Terms, first_conflict
from kodybot.checks.store import PolicyAnswer
from kodybot.errors import Unread
from kodybot.items.todas import Prospect
from kodybot.owner.front import open_store
from kodybot.owner.search_engines import read_sitemap
from kodybot.owner.survey import Survey, SurveyTask
from kodybot.policy import Policy
from kodybot.reading import offers
from kodybot.reading.shop_page import Role, ShopPage
from kodybot.reading.shopify import Product
from kodybot.reading.storefront import POLICIES, Storefront, as_a_visitor, role_in_shop
from kodybot.reading.terms import TOPICS
from kodybot.storage.registry import Entry
from kodybot.web import answers
from kodybot.web.addresses import origin_of, site_of
from kodybot.web.sitemaps import sitemaps_named

PRODUCTS, COLLECTIONS, SITEMAP_FILES = 3, 2, 4
NEVER_FROM_OUTSIDE = (
    "the product list, feeds, search, the 404 page, UCP and the cart: they need the owner's mandate"
)


class OutsideTask(SurveyTask):
    """A survey without a mandate: any address is a store, and none counts as registered."""

    how_to_register = ""

    @cached_property
    def stores(self) -> dict[str, Entry]:
        return {}

    def store_of(self, url: str) -> Entry:
        return Entry("store", f"{origin_of(url)}/")


class OutsideSurvey(Survey):
    """Any shop. Its pages are where its own links and sitemap say, not in Shopify's places."""

    def __init__(self, task: OutsideTask, url: str) -> None:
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
        for topic in TOPICS:
            conflict = first_conflict([claim for claim in self.claims if claim.topic == topic])
            if conflict or not self.unread:
                self.examine(Terms(self.store.url, topic, topic, conflict))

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
            elif page.role == "product":
                self._compare_prices(page)
            for kind, found in self._found.items():
                found += front.pages(kind)
        return page

    def _compare_prices(self, page: ShopPage) -> None:
        """Without the product list, a page can only be held against its own structured data."""
        if stated := offers.in_structured_data(page):
            currency = stated[0].currency
            shown, listed = offers.on_page(page, currency), Product("", page.title, stated)
            self.examine(Statement(page.url, THE_PAGE, shown, listed, currency, "structured data"))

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
                await self.task.clear(url)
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
                if response.status not in answers.GONE:
                    self.read(url, response, "policy")
