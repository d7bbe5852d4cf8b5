"""Takes one store's indicators in at most ten requests, the most telling first."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from scrapy.http import Response

from kodybot.errors import Excluded, Unread
from kodybot.items.base import Item, Line, Word, kind
from kodybot.items.limits import Max
from kodybot.parsing.shell import is_empty_shell
from kodybot.parsing.shop_page import ShopPage
from kodybot.policy import ANY_TYPE, TODAS, Redirects, bots
from kodybot.tasks.base import Task
from kodybot.tasks.sitemaps import for_sitemaps, sitemap_in
from kodybot.todas.storefront import Storefront, as_a_visitor, role_in_shop
from kodybot.utils.loose_json import dig, parse
from kodybot.web import ai_robots, responses
from kodybot.web.llms_txt import why_not_llms_txt
from kodybot.web.robots import Rules
from kodybot.web.sitemaps import sitemaps_named
from kodybot.web.urls import origin_of, path_of, site_of

INDICATORS = ("ai_robots_allowed", "product_data", "llms_txt", "ucp", "sitemap", "policies")
WORDS = {True: "yes", False: "no", None: "unknown"}


@dataclass(kw_only=True)
class Indicators(Item):
    kind: str = kind("indicators")
    platform: Word | None = None
    ai_robots_allowed: bool | None = None
    ai_robots_shut_out: Annotated[list[Word], Max(100)]
    product_data: bool | None = None
    llms_txt: bool | None = None
    ucp: bool | None = None
    sitemap: bool | None = None
    policies: bool | None = None
    reason: Annotated[str, Max(1000)] | None = None
    """Why each unknown is unknown."""

    def label(self) -> str:
        return "store"

    def summary(self) -> str:
        answers = (f"{name} {WORDS[getattr(self, name)]}" for name in INDICATORS)
        return " · ".join((self.platform or "platform unknown", *answers))


@dataclass(kw_only=True)
class Total(Item):
    """One indicator, or one platform, over all stores. `url` is the bot's own page."""

    kind: str = kind("total")
    indicator: Line
    stores: int
    yes: int
    no: int
    unknown: int
    share: float | None
    """Yes, among the stores where it is known."""

    def label(self) -> str:
        return "platform total" if self.indicator.startswith("platform") else "total"

    def summary(self) -> str:
        share = "" if self.share is None else f" ({self.share:.0%} yes)"
        return (
            f"{self.indicator}: {self.yes:,} yes, {self.no:,} no{share}; {self.unknown:,} unknown"
        )


STUDY = TODAS.but(bot=bots.TODAS_DATA_STUDY, gap_covers_assets=True, max_requests_per_site=10)
FILES = STUDY.but(reads=ANY_TYPE)
# UCP forbids a redirect for its profile.
PROFILE = FILES.but(redirects=Redirects.NONE)
SITEMAPS = for_sitemaps(STUDY)


class Study:
    """No page outlives the step that read it, as a thousand stores may be under way."""

    def __init__(self, task: Task, url: str) -> None:
        self.found = Indicators(url=url, ai_robots_shut_out=[])
        self._task, self._url, self._origin = task, url, ""
        self._doubts: dict[str, str] = {}
        self._sitemaps: list[str] = []
        self._products: list[str] = []
        self._product_sitemap: str | None = None
        self._policies: list[str] = []
        self._is_shell = False

    async def run(self) -> None:
        """Raises `Unread` if the home page is not read. The store is then left alone."""
        try:
            await self._read_robots(self._url)
            await self._read_home()
        except Unread as unread:
            self.found.reason = unread.reason
            raise
        steps: dict[str, Callable[[], Awaitable[bool]]] = {
            "llms_txt": self._has_llms_txt,
            "ucp": self._has_ucp,
            "sitemap": self._has_sitemap,
            "product_data": self._has_product_data,
            "policies": self._has_policies,
        }
        for name, step in steps.items():
            try:
                setattr(self.found, name, await step())
            except Unread as unread:
                self._doubts[name] = unread.reason[:150]
        self.found.reason = "; ".join(f"{n}: {why}" for n, why in self._doubts.items()) or None

    async def _read_robots(self, url: str) -> Mapping[str, str]:
        """Also before a redirect to another host, so that its file is fetched only once."""
        if origin_of(url) == self._origin:
            return {}
        self._origin, found = origin_of(url), self.found
        found.ai_robots_allowed, found.ai_robots_shut_out, self._sitemaps = None, [], []
        self._doubts["ai_robots_allowed"] = "robots.txt could not be read"
        with suppress(Unread):
            response = await self._task.robots_file(url)
            body = response.body if _is_there(response) else b""
            found.ai_robots_shut_out = _shut_out(body)
            found.ai_robots_allowed = not found.ai_robots_shut_out
            self._sitemaps = sitemaps_named(body, url)[:2]
            del self._doubts["ai_robots_allowed"]
        return {}

    async def _read_home(self) -> None:
        response = await self._task.fetch(self._url, on_redirect=self._read_robots)
        page = self._page(response)
        front = Storefront(page)
        self.found.platform = front.platform
        if path_of(response.url).endswith("/password"):
            raise Unread("the store is behind a password")
        self._products = front.pages("product")[:1]
        policies = front.policies()
        wanted = (policies[name] for name in ("refund", "terms", "shipping") if name in policies)
        # One that the store links to is likelier to exist than one of Shopify's usual addresses.
        self._policies = sorted(dict.fromkeys(wanted), key=lambda url: url not in page.links)
        self._is_shell = not page.links and is_empty_shell(page.document)

    async def _has_llms_txt(self) -> bool:
        response = await self._task.fetch(f"{self._origin}/llms.txt", FILES)
        return _is_there(response) and not why_not_llms_txt(response)

    async def _has_ucp(self) -> bool:
        response = await self._task.fetch(f"{self._origin}/.well-known/ucp", PROFILE)
        if response.status in responses.REDIRECTS:
            return False
        return _is_there(response) and bool(dig(parse(response.body), "ucp", "version"))

    async def _has_sitemap(self) -> bool:
        for url in self._sitemaps or [f"{self._origin}/sitemap.xml"]:
            if _is_there(response := await self._task.fetch(url, SITEMAPS)):
                with suppress(Unread):
                    self._take_products(response)
                    return True
        return False

    def _take_products(self, response: Response, all_are_products: bool = False) -> None:
        sitemap, site = sitemap_in(response), site_of(self._origin + "/")
        wanted = ("product", "page") if all_are_products else ("product",)
        own = (url for url in sitemap.pages if site_of(url) == site and as_a_visitor(url))
        if not self._products and (
            url := next((u for u in own if role_in_shop(u) in wanted), None)
        ):
            self._products = [url]
        children = (url for url in sitemap.sitemaps if "produ" in path_of(url))
        self._product_sitemap = next(children, None)

    async def _has_product_data(self) -> bool:
        if not self._products and self._product_sitemap:
            self._take_products(await self._task.fetch(self._product_sitemap, SITEMAPS), True)
        if not self._products:
            raise Unread("no product page was found")
        page = self._page(await self._task.fetch(self._products[0]))
        if page.product or page.document.tree.css_first('[itemtype$="/Product"]'):
            return True
        if role_in_shop(page.final_url) != "product":
            raise Unread("no page that is surely a product's was found")
        return False

    async def _has_policies(self) -> bool:
        """Whether terms for returns, shipping or purchase are published."""
        doubt = Unread("the home page needs JavaScript") if self._is_shell else None
        for url in self._policies:
            try:
                page = self._page(await self._task.fetch(url))
            except Excluded as excluded:
                # Terms in a PDF are published too.
                if excluded.status == 200:
                    return True
            except Unread as unread:
                doubt = unread.with_traceback(None)
            else:
                if role_in_shop(page.final_url) != "home" and any(map(str.isalnum, page.own_text)):
                    return True
                if is_empty_shell(page.document):
                    doubt = Unread("the page needs JavaScript")
                del page
        if doubt:
            raise doubt
        return False

    def _page(self, response: Response) -> ShopPage:
        return ShopPage(
            response.url, self._task.page_in(response), responses.header_lines(response)
        )


class Totals:
    def __init__(self) -> None:
        self._stores = 0
        self._answers: Counter[tuple[str, bool | None]] = Counter()
        self._platforms: Counter[str] = Counter()

    def add(self, store: Indicators) -> None:
        self._stores += 1
        self._answers.update((name, getattr(store, name)) for name in INDICATORS)
        self._platforms.update(filter(None, [store.platform]))

    def items(self, url: str) -> Iterator[Total]:
        rows = [
            (name, self._answers[name, True], self._answers[name, False]) for name in INDICATORS
        ]
        for name, number in self._platforms.most_common():
            rows.append((f"platform {name}", number, self._platforms.total() - number))
        for name, yes, no in rows:
            yield Total(
                url=url,
                indicator=name,
                stores=self._stores,
                yes=yes,
                no=no,
                unknown=self._stores - yes - no,
                share=round(yes / (yes + no), 4) if yes + no else None,
            )


def _is_there(response: Response) -> bool:
    """Raises `Unread` if the answer says neither."""
    status = response.status
    if responses.refusal(response) or status not in (200, 204, *responses.GONE):
        raise responses.unread(response)
    return status == 200


def _shut_out(robots_txt: bytes) -> list[str]:
    text = robots_txt.lower()
    star = ai_robots.access(Rules.parse(robots_txt, "*")) == ai_robots.SHUT_OUT
    return [
        token
        for token, robot in ai_robots.known().items()
        if (star or robot.follows or token.lower().encode() in text)
        and ai_robots.access(robot.rules_in(robots_txt)) == ai_robots.SHUT_OUT
    ]
