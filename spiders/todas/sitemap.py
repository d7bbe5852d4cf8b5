from itertools import chain, zip_longest

from kodybot.policy import Role
from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import MOST_PAGES, SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import pages, search_engines
from kodybot.todas.items import RankingPage
from kodybot.todas.steps.pages import read_single_page
from kodybot.todas.steps.search_engines import read_sitemap

MOST_FILES = 100


class Sitemap(StoreAuditTask):
    """Reads a store's sitemap, and sees whether 25 of its pages belong in it."""

    name = "todas_sitemap"
    policy = SINGLE_PAGES.but(word="Sitemap", keeps=(*SINGLE_PAGES.keeps, RankingPage))
    borrows = (for_sitemaps(policy).but(role=Role.CONTROL),)
    checks = (
        *(*search_engines.SITEMAP, search_engines.sitemap_page_redirects),
        *(pages.page_broken, pages.noindex, pages.canonical_wrong),
    )

    async def look(self, audit: StoreAudit) -> None:
        flagged = {finding.url for finding in audit.earlier}
        sitemap = await read_sitemap(audit, self.borrows[0], MOST_FILES, flagged)
        if sitemap.is_whole and not sitemap.broken:
            for url in flagged - {*sitemap.holds, sitemap.url}:
                audit.report.close(url)
        # One of each kind in turn, so that the products do not crowd out the rest.
        mixed = [url for url in chain(*zip_longest(*audit.listed.values())) if url]
        urls = dict.fromkeys((*sitemap.holds, *audit.next_of("sitemap pages", mixed, MOST_PAGES)))
        for url in list(urls)[:MOST_PAGES]:
            if answer := await read_single_page(audit, url):
                audit.examine(search_engines.Listed(url, answer))
