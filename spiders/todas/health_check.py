from kodybot.checks import pages, store
from kodybot.owner.front import open_store
from kodybot.owner.products import find_stock
from kodybot.owner.survey import SINGLE_PAGES, Survey, SurveyTask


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
