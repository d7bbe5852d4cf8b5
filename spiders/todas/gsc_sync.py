from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import search_engines
from kodybot.todas.items import RankingPage
from kodybot.todas.search_console import RankedArguments
from kodybot.todas.steps.pages import read_single_page
from kodybot.todas.steps.search_engines import read_sitemap

SITEMAP_FILES = 10


class GscSync(StoreAuditTask):
    """Holds a Search Console export against how its pages answer now, and against the sitemap."""

    name = "todas_gsc_sync"
    policy = SINGLE_PAGES.but(word="GscSynk", keeps=(*SINGLE_PAGES.keeps, RankingPage))
    borrows = (for_sitemaps(policy),)
    checks = (*search_engines.RANKING, search_engines.sitemap_broken)
    Arguments = RankedArguments
    args: RankedArguments
    skips_other_hosts = True

    async def look(self, audit: StoreAudit) -> None:
        urls = self.named.get(audit.store.url, [])
        sitemap = await read_sitemap(audit, self.borrows[0], SITEMAP_FILES, set(urls))
        is_known = sitemap.is_whole and not sitemap.broken
        for url in urls:
            if answer := await read_single_page(audit, url):
                answer.clicks, answer.impressions = self.args.traffic.get(url) or (None, None)
                listed = url in sitemap.holds or (False if is_known else None)
                audit.examine(search_engines.Ranked(url, answer, listed))
