from collections.abc import AsyncIterator

from kodybot.errors import Unread
from kodybot.inputs.search_console import RankedArguments
from kodybot.items.todas import RankingPage
from kodybot.policy import TODAS
from kodybot.reading.indexability import read_ranking_page
from kodybot.request import chain_of
from kodybot.tasks.base import Task
from kodybot.web import answers


class RankingPages(Task):
    """Sees what the pages that rank in Google answer, and whether they can be indexed."""

    name = "todas_ranking_pages"
    policy = TODAS.but(
        word="Lasare", gap_covers_assets=True, max_pages_per_site=25, keeps=(RankingPage,)
    )
    Arguments = RankedArguments

    async def visit(self, url: str) -> AsyncIterator[RankingPage]:
        response = await self.fetch(url)
        if refusal := answers.refusal(response):
            raise Unread(refusal, response.status)
        is_page = response.status == 200 and answers.is_html(response)
        page = self.page_in(response) if is_page else None
        result = read_ranking_page(chain_of(response), answers.header_lines(response), page)
        result.clicks, result.impressions = self.args.traffic.get(url) or (None, None)
        yield result
