from kodybot.todas.audit import SINGLE_PAGES, Survey, SurveyTask
from kodybot.todas.checks import pages, settings, store
from kodybot.todas.steps.home_page import knock
from kodybot.todas.steps.settings import read_settings


class SettingsCheck(SurveyTask):
    """Checks a store's domains, https, language, currency, 404 page and password."""

    name = "todas_settings_check"
    policy = SINGLE_PAGES.but(word="Installningskontroll")
    checks = (*store.OPEN, store.certificate_expiring, pages.page_broken, *settings.SETTINGS)

    async def look(self, survey: Survey) -> None:
        is_open, home = await knock(survey)
        if is_open:
            await read_settings(survey, home)
