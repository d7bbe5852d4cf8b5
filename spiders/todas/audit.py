from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import (
    across_pages,
    customers,
    pages,
    prices,
    search_engines,
    settings,
    statements,
    store,
)
from kodybot.todas.steps.across_pages import find_duplicates
from kodybot.todas.steps.contradictions import find_contradictions
from kodybot.todas.steps.overview import audit_store


class Audit(StoreAuditTask):
    """Runs every check that 25 of a store's pages allow, without a POST."""

    name = "todas_audit"
    policy = SINGLE_PAGES.but(word="Genomlysning")
    borrows = (for_sitemaps(policy),)
    checks = (
        *(*store.OPEN, store.certificate_expiring, store.store_slow, *settings.SETTINGS),
        *(*store.STOCK, *store.POLICIES, *prices.AGREEMENT, statements.contradiction),
        *(*pages.HEALTH, *customers.NEEDS, *pages.CRAFT, *pages.PRESENTATION),
        *(*search_engines.ROBOTS, *search_engines.SITEMAP, *across_pages.DUPLICATES),
    )

    async def look(self, audit: StoreAudit) -> None:
        audit.reads_terms = True
        if await audit_store(audit, self.borrows[0]):
            await find_contradictions(audit)
            find_duplicates(audit)
