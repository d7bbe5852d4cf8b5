from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import SINGLE_PAGES, Survey, SurveyTask
from kodybot.todas.checks import pages, prices, search_engines, settings, statements, store
from kodybot.todas.steps.contradictions import find_contradictions
from kodybot.todas.steps.overview import look_over


class Audit(SurveyTask):
    """Runs every check that 25 of a store's pages allow, without a POST."""

    name = "todas_audit"
    policy = SINGLE_PAGES.but(word="Genomlysning")
    borrows = (for_sitemaps(policy),)
    checks = (
        *(*store.OPEN, store.certificate_expiring, store.store_slow, *settings.SETTINGS),
        *(*store.STOCK, *store.POLICIES, *prices.AGREEMENT, statements.contradiction),
        *(*pages.HEALTH, *pages.CRAFT, *pages.PRESENTATION),
        *(*search_engines.ROBOTS, *search_engines.SITEMAP),
    )

    async def look(self, survey: Survey) -> None:
        survey.reads_terms = True
        if await look_over(survey, self.borrows[0]):
            await find_contradictions(survey)
