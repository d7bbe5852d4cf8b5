from collections.abc import AsyncIterator, Iterator

from kodybot.downloader.request import chain_of
from kodybot.errors import Unread
from kodybot.policy import TODAS
from kodybot.tasks.checks import Problem, check
from kodybot.tasks.clients import ClientTask
from kodybot.tasks.second_look import look
from kodybot.todas.indexability import read_ranking_page
from kodybot.todas.items import RankingPage
from kodybot.todas.search_console import RankedArguments
from kodybot.utils.terminal import sentence
from kodybot.web import responses
from kodybot.web.urls import redact


@check("error", "Let the page open and be indexed, or redirect its address to the closest one.")
def ranking_page_not_indexable(page: RankingPage) -> Iterator[Problem]:
    """A page that ranks answers with an error, is marked noindex or names another as canonical."""
    if not page.indexable:
        yield Problem(
            "A page that ranks in Google cannot be indexed.",
            sentence(page.reason or ""),
            cause=f"ranking {redact(page.url)}",
            status=page.status if page.status >= 400 else None,
        )


class RankingPages(ClientTask):
    """Sees what the pages that rank in Google answer, and whether they can be indexed."""

    name = "todas_ranking_pages"
    policy = TODAS.but(
        word="Lasare", gap_covers_assets=True, max_pages_per_site=25, keeps=(RankingPage,)
    )
    judges = (ranking_page_not_indexable,)
    Arguments = RankedArguments
    args: RankedArguments

    async def visit(self, url: str) -> AsyncIterator[RankingPage]:
        seen = await look(self, url, lambda: self.fetch(url))
        if isinstance(response := seen.answer, Unread):
            raise response
        if responses.refusal(response) or not seen.confirmed:
            raise responses.unread(response)
        is_page = response.status == 200 and responses.is_html(response)
        page = self.page_in(response) if is_page else None
        result = read_ranking_page(chain_of(response), responses.header_lines(response), page)
        result.clicks, result.impressions = self.args.traffic.get(url) or (None, None)
        yield result
