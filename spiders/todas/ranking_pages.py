from collections.abc import AsyncIterator

from kodybot.downloader.request import chain_of
from kodybot.errors import Unread
from kodybot.policy import TODAS
from kodybot.tasks.base import Task
from kodybot.todas.indexability import read_ranking_page
from kodybot.todas.items import RankingPage
from kodybot.todas.search_console import RankedArguments
from kodybot.web import responses


class RankingPages(Task):
    """Sees what the pages that rank in Google answer, and whether they can be indexed."""

    name = "todas_ranking_pages"
    policy = TODAS.but(
        word="Lasare", gap_covers_assets=True, max_pages_per_site=25, keeps=(RankingPage,)
    )
    Arguments = RankedArguments
    args: RankedArguments

    async def visit(self, url: str) -> AsyncIterator[RankingPage]:
        response = await self.fetch(url)
        if refusal := responses.refusal(response):
            raise Unread(refusal, response.status)
        is_page = response.status == 200 and responses.is_html(response)
        page = self.page_in(response) if is_page else None
        result = read_ranking_page(chain_of(response), responses.header_lines(response), page)
        result.clicks, result.impressions = self.args.traffic.get(url) or (None, None)
        yield result
