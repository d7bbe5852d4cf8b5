from kodybot.todas.audit import SINGLE_PAGES, Survey, SurveyTask
from kodybot.todas.checks import pages, store
from kodybot.todas.steps.home_page import open_store
from kodybot.todas.steps.products import find_stock


class HealthCheck(SurveyTask):
    """Quickly tells whether a store is up and fast, and has something in stock."""

    name = "todas_health_check"
    policy = SINGLE_PAGES.but(word="Halsokoll")
    checks = (
        *(*store.OPEN, store.certificate_expiring),
        *(pages.page_broken, store.store_slow, *store.STOCK),
    )

    async def look(self, survey: Survey) -> None:
        if await open_store(survey):
            await find_stock(survey)
