from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import MOST_PAGES, SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.checks import search_engines
from kodybot.todas.items import RankingPage
from kodybot.todas.search_console import RankedArguments
from kodybot.todas.steps.pages import read_single_page
from kodybot.todas.steps.search_engines import read_sitemap
from kodybot.utils.terminal import count

FEWEST_FILES = 10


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
        files = max(FEWEST_FILES, MOST_PAGES - len(urls))
        sitemap = await read_sitemap(audit, self.borrows[0], files, set(urls))
        if sitemap.files_left and (unseen := set(urls).difference(sitemap.holds)):
            reason = (
                f"{count(sitemap.files_left, 'file')} of it did not fit in the {MOST_PAGES} pages, "
                f"so it is not known whether it lists {count(len(unseen), 'ranking page')}"
            )
            audit.skip(sitemap.url, reason)
        is_known = sitemap.is_whole and not sitemap.broken
        for url in urls:
            if answer := await read_single_page(audit, url):
                answer.clicks, answer.impressions = self.args.traffic.get(url) or (None, None)
                listed = url in sitemap.holds or (False if is_known else None)
                audit.examine(search_engines.Ranked(url, answer, listed))
