import os
from collections.abc import Awaitable, Callable
from functools import cached_property, partial

from scrapy.http import Response

from kodybot.items.findings import Case
from kodybot.policy.schedule import Schedule
from kodybot.tasks import arguments
from kodybot.tasks.link_status import Link, link_dead
from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import AUDIT, StoreAudit, WatchTask
from kodybot.todas.checks import (
    across_pages,
    catalogue,
    channels,
    customers,
    pages,
    prices,
    search_engines,
    statements,
    store,
)
from kodybot.todas.items import StoreClaim
from kodybot.todas.steps.across_pages import find_duplicates, find_lost_tags
from kodybot.todas.steps.again import fact_of
from kodybot.todas.steps.ai_claims import AI_VISIBILITY, read_for_ai_visibility
from kodybot.todas.steps.collections import in_menu, read_collections
from kodybot.todas.steps.contradictions import find_contradictions
from kodybot.todas.steps.home_page import note_market, read_home_page, read_meta
from kodybot.todas.steps.menu import judge_home_page
from kodybot.todas.steps.pages import read_policies
from kodybot.todas.steps.products import read_products
from kodybot.todas.steps.purchase import TEST_PURCHASE, THE_CART, buy
from kodybot.todas.steps.search_engines import read_robots, read_sitemap
from spiders.todas.night_watch.agents import QUERIES, try_search, try_storefront_api, try_ucp
from spiders.todas.night_watch.catalogue import (
    IN_ROTATION,
    choose_sample,
    expected_products,
    watch_catalogue,
)
from spiders.todas.night_watch.feeds import read_feeds
from spiders.todas.night_watch.room import Room
from spiders.todas.night_watch.weekly import (
    LINKS,
    WeeklyNights,
    note_weekly_night,
    try_links,
    try_scripts,
)

FILES = for_sitemaps(AUDIT.but(word="Nattvakt"))
MENU, OTHER_COLLECTIONS, SITEMAP_FILES = 25, 3, 40


class NightWatch(WatchTask):
    """Watches connected stores every night, and reports what is new, still open or resolved."""

    name = "todas_night_watch"
    policy = AUDIT.but(word="Nattvakt", renders=True, keeps=(*AUDIT.keeps, StoreClaim))
    borrows = (FILES, QUERIES, LINKS, AI_VISIBILITY, TEST_PURCHASE)
    schedule = Schedule(hours=(4,), minute=10, needs="store")
    checks = (
        *(*store.OPEN, store.certificate_expiring, store.theme_changed),
        *(*store.STOCK, *store.POLICIES, *pages.HEALTH, *prices.AGREEMENT),
        *(
            *customers.NEEDS,
            *catalogue.CHANGES,
            *across_pages.DUPLICATES,
            across_pages.tag_vanished,
        ),
        *(*search_engines.ROBOTS, *search_engines.SITEMAP),
        *(*channels.FEEDS, channels.search_broken, *channels.AGENTS, *channels.PURCHASE),
        *(link_dead, store.script_error, statements.contradiction),
    )

    class Arguments(arguments.Arguments):
        weekly: bool | None = None

    args: Arguments

    @cached_property
    def weekly_nights(self) -> WeeklyNights:
        return WeeklyNights(self.total)

    @cached_property
    def room(self) -> Room:
        return Room()

    async def look(self, audit: StoreAudit) -> None:
        asked = self.args.weekly
        audit.reads_terms = self.weekly_nights.claim(audit) if asked is None else asked
        is_open, home = await read_home_page(audit)
        if not is_open:
            return
        await read_meta(audit)
        async with self.room.taken(expected_products(audit)):
            await self._watch(audit, home)

    async def _watch(self, audit: StoreAudit, home: Response | None) -> None:
        changes = await audit.twice(partial(watch_catalogue, audit))
        await read_policies(audit)
        if not await judge_home_page(audit, home) and not audit.products:
            # Something else answers at the store's address, so the rest would only be noise.
            return
        await audit.twice(partial(read_robots, audit))
        await audit.twice(partial(map_store, audit))
        choose_sample(audit, changes)
        await read_products(audit, IN_ROTATION, changes.new, audit.pinned)
        await read_collections(audit, MENU, OTHER_COLLECTIONS, audit.pinned)
        find_duplicates(audit)
        find_lost_tags(audit)
        for step in (
            partial(read_feeds, audit, FILES),
            partial(try_search, audit),
            partial(try_storefront_api, audit),
            partial(ask_ucp, audit),
        ):
            await audit.twice(step)
        note_market(audit)
        await read_for_ai_visibility(audit)
        await buy(audit)
        if audit.reads_terms and home:
            await find_contradictions(audit)
            await try_links(audit)
            await try_scripts(audit, home)
            note_weekly_night(audit)

    async def look_again(self, audit: StoreAudit, cases: list[Case]) -> None:
        """Takes only the steps that can see them."""
        facts = {channels.Purchase if case.about == THE_CART else fact_of(case) for case in cases}
        audit.reads_terms = not facts.isdisjoint((statements.Terms, Link))
        is_open, home = await read_home_page(audit)
        if is_open and not facts <= {store.HomePage, store.Certificate, store.Themes}:
            await read_meta(audit)
            await watch_catalogue(audit)
            for seen, step in _STEPS:
                if not facts.isdisjoint(seen):
                    await step(audit)
            if home and store.ScriptRun in facts:
                await try_scripts(audit, home)


async def ask_ucp(audit: StoreAudit) -> None:
    await try_ucp(audit, os.environ.get("KODYBOT_UCP_PROFILE", "").strip())


async def map_store(audit: StoreAudit) -> None:
    wanted = {*map(audit.product_url, audit.products.values()), *in_menu(audit)}
    sitemap = await read_sitemap(audit, FILES, SITEMAP_FILES, wanted)
    audit.mapped = sitemap.holds if sitemap.is_whole and not sitemap.broken else ()


async def compare_twins(audit: StoreAudit) -> None:
    for url in dict.fromkeys(case.url for case in audit.earlier):
        await audit.page(url)
    find_duplicates(audit)


async def compare_tags(audit: StoreAudit) -> None:
    products = [*map(audit.product_url, audit.products.values())]
    for url in products[:1] + in_menu(audit)[:1]:
        await audit.page(url)
    find_lost_tags(audit)


_STEPS: tuple[tuple[tuple[type, ...], Callable[[StoreAudit], Awaitable[object]]], ...] = (
    ((search_engines.RobotsFile,), read_robots),
    ((search_engines.SitemapRead, across_pages.Twins), map_store),
    ((across_pages.Twins,), compare_twins),
    ((across_pages.Tag,), compare_tags),
    ((channels.Feed, prices.Statement), partial(read_feeds, policy=FILES)),
    ((channels.Suggestions,), try_search),
    ((channels.StorefrontApi, prices.Statement), try_storefront_api),
    ((channels.UcpProfile, channels.UcpCall, prices.Statement), ask_ucp),
    ((channels.Purchase,), buy),
    ((statements.Terms,), find_contradictions),
    ((Link,), partial(try_links, most=0)),
)
"""The facts that each step can see."""
