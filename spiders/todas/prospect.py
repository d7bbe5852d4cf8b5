from collections.abc import AsyncIterator

from kodybot.checks import pages, prices, search_engines, statements, store
from kodybot.items.base import Item
from kodybot.items.findings import Finding
from kodybot.items.todas import Prospect
from kodybot.owner.prospect import OutsideSurvey, OutsideTask
from kodybot.policy import TODAS
from kodybot.tasks.findings import settle
from kodybot.tasks.sitemaps import for_sitemaps


class Prospecting(OutsideTask):
    """Audits any shop from outside: home, product, collection and policy pages and the sitemap."""

    name = "todas_prospect"
    policy = TODAS.but(word="Prospektlasning", gap_covers_assets=True, keeps=(Finding, Prospect))
    borrows = (for_sitemaps(policy),)
    checks = (
        *(*store.OPEN, store.certificate_expiring, store.store_slow, *store.POLICIES),
        *(*pages.HEALTH, *pages.CRAFT, *pages.PRESENTATION, statements.contradiction),
        *(*search_engines.ROBOTS, search_engines.sitemap_broken),
        *(prices.price_differs, prices.stock_differs),
    )

    async def visit(self, url: str) -> AsyncIterator[Item]:
        survey = OutsideSurvey(self, url)
        await survey.look_around(self.borrows[0])
        for item in (*await settle(self, url, survey.report), *survey.items):
            yield item
        if survey.report.checked:
            yield survey.overview()
