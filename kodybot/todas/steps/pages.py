"""Collections, policies and single pages."""

from collections.abc import Collection

from kodybot.downloader.request import chain_of
from kodybot.parsing.shop_page import Role, role_of
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.store import PolicyAnswer
from kodybot.todas.indexability import read_ranking_page
from kodybot.todas.items import RankingPage
from kodybot.todas.steps.home_page import SECOND_PAGE
from kodybot.web import responses

RETURNS_AND_SHIPPING = ("refund-policy", "shipping-policy")
POLICIES = (*RETURNS_AND_SHIPPING, "privacy-policy", "terms-of-service")


def reopened(audit: StoreAudit, role: Role, besides: Collection[str], most: int) -> list[str]:
    """Pages with open findings, which would otherwise stay open until their turn comes again."""
    urls = (finding.url for finding in audit.earlier if finding.check != "link-dead")
    own = [url for url in dict.fromkeys(urls) if role_of(url) == role and audit.owns(url)]
    others = [url for url in own if url not in besides]
    return audit.next_of(f"{audit.task.name} open {role}", others, most) if others else []


async def read_collections(audit: StoreAudit, most: int) -> None:
    linked = [url for url in audit.links if role_of(url) == "collection" and "?" not in url]
    known = list(dict.fromkeys((*linked, *audit.listed.get("collection", ()))))
    urls = audit.next_of(f"{audit.task.name} collections", known, most)
    for url in (*(urls or [audit.at(SECOND_PAGE)]), *reopened(audit, "collection", urls, most)):
        if response := await audit.get(url):
            if response.status in responses.GONE and url not in known:
                audit.report.close(url)
            else:
                audit.read(url, response, "collection")


async def read_policies(audit: StoreAudit, names: tuple[str, ...] = POLICIES) -> None:
    for url in (audit.at(f"/policies/{name}") for name in names):
        if response := await audit.get(url):
            audit.examine(PolicyAnswer(url, response.status))
            if response.status not in responses.GONE:
                audit.read(url, response, "policy")


async def read_single_page(audit: StoreAudit, url: str) -> RankingPage | None:
    """Runs the page checks on it, and gives what it answered as a `page` item."""
    if not (response := await audit.get(url)):
        return None
    is_file = response.status == 200 and not responses.is_html(response)
    page = None if is_file else audit.read(url, response)
    headers = responses.header_lines(response)
    answer = read_ranking_page(chain_of(response), headers, page.document if page else None)
    audit.items.append(answer)
    return answer
