from kodybot.todas.audit import SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import pages, settings, store
from kodybot.todas.steps.home_page import read_home_page
from kodybot.todas.steps.settings import read_settings


class SettingsCheck(StoreAuditTask):
    """Checks a store's domains, https, language, currency, 404 page and password."""

    name = "todas_settings_check"
    policy = SINGLE_PAGES.but(word="Installningskontroll")
    checks = (*store.OPEN, store.certificate_expiring, pages.page_broken, *settings.SETTINGS)

    async def look(self, audit: StoreAudit) -> None:
        is_open, home = await read_home_page(audit)
        if is_open:
            await read_settings(audit, home)
