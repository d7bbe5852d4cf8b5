from kodybot.todas.audit import SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import pages, store
from kodybot.todas.steps.catalogue import find_stock
from kodybot.todas.steps.home_page import open_store


class HealthCheck(StoreAuditTask):
    """Quickly tells whether a store is up and fast, and has something in stock."""

    name = "todas_health_check"
    policy = SINGLE_PAGES.but(word="Halsokoll")
    checks = (
        *(*store.OPEN, store.certificate_expiring),
        *(pages.page_broken, store.store_slow, *store.STOCK),
    )

    async def look(self, audit: StoreAudit) -> None:
        if await open_store(audit):
            await find_stock(audit)
