import os
from functools import cached_property

from kodybot.policy.schedule import Schedule
from kodybot.tasks import arguments
from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import AUDIT, StoreAudit, WatchTask
from kodybot.todas.checks import channels, pages, prices, search_engines, statements, store
from kodybot.todas.steps.contradictions import find_contradictions
from kodybot.todas.steps.home_page import read_home_page, read_meta
from kodybot.todas.steps.pages import read_collections, read_policies
from kodybot.todas.steps.products import choose_sample, read_products
from kodybot.todas.steps.purchase import TEST_PURCHASE, buy
from kodybot.todas.steps.search_engines import read_robots, read_sitemap
from spiders.todas.night_watch.agents import QUERIES, try_search, try_storefront_api, try_ucp
from spiders.todas.night_watch.feeds import read_feeds
from spiders.todas.night_watch.weekly import (
    LINKS,
    WeeklyNights,
    note_weekly_night,
    try_links,
    try_scripts,
)

FILES = for_sitemaps(AUDIT.but(word="Nattvakt"))
PRODUCTS, COLLECTIONS, SITEMAP_FILES = 10, 3, 40


class NightWatch(WatchTask):
    """Watches connected stores every night, and reports what is new, still open or resolved."""

    name = "todas_night_watch"
    policy = AUDIT.but(word="Nattvakt", renders=True)
    borrows = (FILES, QUERIES, LINKS, TEST_PURCHASE)
    schedule = Schedule(hours=(4,), minute=10, needs="store")
    checks = (
        *(*store.OPEN, store.certificate_expiring, store.theme_changed),
        *(*store.STOCK, *store.POLICIES, *pages.HEALTH, *prices.AGREEMENT),
        *(*search_engines.ROBOTS, *search_engines.SITEMAP),
        *(*channels.FEEDS, channels.search_broken, *channels.AGENTS, *channels.PURCHASE),
        *(store.link_dead, store.script_error, statements.contradiction),
    )

    class Arguments(arguments.Arguments):
        weekly: bool | None = None

    args: Arguments

    @cached_property
    def weekly_nights(self) -> WeeklyNights:
        return WeeklyNights(self.total)

    async def look(self, audit: StoreAudit) -> None:
        asked = self.args.weekly
        audit.reads_terms = self.weekly_nights.claim(audit) if asked is None else asked
        is_open, home = await read_home_page(audit)
        if not is_open:
            return
        await read_meta(audit)
        await read_robots(audit)
        await choose_sample(audit, PRODUCTS)
        await read_sitemap(audit, FILES, SITEMAP_FILES)
        await read_products(audit, PRODUCTS)
        await read_collections(audit, COLLECTIONS)
        await read_policies(audit)
        await read_feeds(audit, FILES)
        await try_search(audit)
        await try_storefront_api(audit)
        await try_ucp(audit, os.environ.get("KODYBOT_UCP_PROFILE", "").strip())
        await buy(audit)
        if audit.reads_terms and home:
            await find_contradictions(audit)
            await try_links(audit)
            await try_scripts(audit, home)
            note_weekly_night(audit)
