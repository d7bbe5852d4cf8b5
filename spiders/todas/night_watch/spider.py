import os
from functools import cached_property

from kodybot.policy.schedule import Schedule
from kodybot.tasks import arguments
from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import SURVEY, Survey, WatchTask
from kodybot.todas.checks import channels, pages, prices, search_engines, statements, store
from kodybot.todas.steps.contradictions import find_contradictions
from kodybot.todas.steps.home_page import knock, read_meta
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

FILES = for_sitemaps(SURVEY.but(word="Nattvakt"))
PRODUCTS, COLLECTIONS, SITEMAP_FILES = 10, 3, 40


class NightWatch(WatchTask):
    """Watches connected stores every night, and reports what is new, still open or resolved."""

    name = "todas_night_watch"
    policy = SURVEY.but(word="Nattvakt", renders=True)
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

    @cached_property
    def weekly_nights(self) -> WeeklyNights:
        return WeeklyNights(self.total)

    async def look(self, survey: Survey) -> None:
        asked = self.args.weekly
        survey.reads_terms = self.weekly_nights.claim(survey) if asked is None else asked
        is_open, home = await knock(survey)
        if not is_open:
            return
        await read_meta(survey)
        await read_robots(survey)
        await choose_sample(survey, PRODUCTS)
        await read_sitemap(survey, FILES, SITEMAP_FILES)
        await read_products(survey, PRODUCTS)
        await read_collections(survey, COLLECTIONS)
        await read_policies(survey)
        await read_feeds(survey, FILES)
        await try_search(survey)
        await try_storefront_api(survey)
        await try_ucp(survey, os.environ.get("KODYBOT_UCP_PROFILE", "").strip())
        await buy(survey)
        if survey.reads_terms and home:
            await find_contradictions(survey)
            await try_links(survey)
            await try_scripts(survey, home)
            note_weekly_night(survey)
