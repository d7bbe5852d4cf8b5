from kodybot.todas.audit import SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import across_pages, pages
from kodybot.todas.items import RankingPage
from kodybot.todas.steps.across_pages import find_duplicates
from kodybot.todas.steps.pages import read_single_page


class PageAudit(StoreAuditTask):
    """Checks the title, description, headings, links for search and alt text of named pages."""

    name = "todas_page_audit"
    policy = SINGLE_PAGES.but(word="Page audit", keeps=(*SINGLE_PAGES.keeps, RankingPage))
    checks = (*pages.HEALTH, *pages.CRAFT, *across_pages.DUPLICATES)

    async def look(self, audit: StoreAudit) -> None:
        for url in self.named.get(audit.store.url, [audit.store.url]):
            await read_single_page(audit, url)
        find_duplicates(audit)
