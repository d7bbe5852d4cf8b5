"""Whether Google could index what an address answered, as far as the answer itself shows."""

from collections.abc import Sequence

from kodybot.items.links import Hop
from kodybot.parsing.document import Document
from kodybot.todas.items import RankingPage
from kodybot.utils.phrases import phrase
from kodybot.web.canonical import same_address
from kodybot.web.directives import Directives
from kodybot.web.responses import canonical_link, describe


def read_ranking_page(
    chain: Sequence[tuple[str, int]], headers: list[tuple[str, str]], page: Document | None
) -> RankingPage:
    """`chain` is each address that was asked, with its status; `headers` are the last one's."""
    final_url, status = chain[-1]
    canonical = (page and page.canonical) or canonical_link(headers, final_url)
    noindex = Directives.read("googlebot", headers, page.meta if page else ()).noindex
    if status != 200:
        obstacle = phrase(f"it answered {describe(status)}")
    elif noindex:
        obstacle = phrase("it is marked noindex")
    elif canonical and not same_address(canonical, final_url):
        obstacle = phrase(f"its canonical address is {canonical}")
    else:
        obstacle = None
    return RankingPage(
        url=chain[0][0],
        final_url=final_url,
        status=status,
        redirects=[Hop(*hop) for hop in chain[:-1]],
        title=page.title if page else "",
        canonical=canonical,
        indexable=not obstacle,
        noindex=noindex,
        reason=obstacle,
    )
