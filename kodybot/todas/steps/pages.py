"""Policies and single pages."""

from collections.abc import Collection
from contextlib import suppress

from scrapy.http import Response

from kodybot.downloader.request import chain_of
from kodybot.errors import Unread
from kodybot.parsing.document import Document
from kodybot.parsing.shop_page import Role, ShopPage, role_of
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.across_pages import DUPLICATES
from kodybot.todas.checks.catalogue import PRICES
from kodybot.todas.checks.customers import Sight
from kodybot.todas.checks.store import PolicyAnswer, is_empty
from kodybot.todas.frame import frame_of
from kodybot.todas.indexability import read_ranking_page
from kodybot.todas.items import RankingPage
from kodybot.todas.storefront import Storefront
from kodybot.todas.view import View
from kodybot.web import responses

RETURNS_AND_SHIPPING = ("refund-policy", "shipping-policy")
POLICIES = (*RETURNS_AND_SHIPPING, "privacy-policy", "terms-of-service")
MOST_REOPENED, _MOST_IN_AN_AUDIT = 250, 3

_NOT_OF_THE_PAGE = {"link-dead", *(each.id for each in (*PRICES, *DUPLICATES))}


def reopened(audit: StoreAudit, role: Role, besides: Collection[str]) -> list[str]:
    """Pages with open findings, which would otherwise stay open until their turn comes again."""
    urls = (finding.url for finding in audit.earlier if finding.check not in _NOT_OF_THE_PAGE)
    own = [url for url in dict.fromkeys(urls) if role_of(url) == role and audit.owns(url)]
    others = [url for url in own if url not in besides]
    most = _MOST_IN_AN_AUDIT if audit.policy.max_pages_per_site else MOST_REOPENED
    return audit.next_of(f"{audit.task.name} open {role}", others, most) if others else []


async def read_policies(audit: StoreAudit, names: tuple[str, ...] = POLICIES) -> None:
    framed_by: int | None = None
    for name in names:
        url = audit.at(f"/policies/{name}")
        if not (response := await audit.get(url, address=audit.market.pinned(url))):
            audit.examine_failure(url, "policy")
            continue
        status: int | None = response.status
        is_framed = status in (200, 404) and response.url != audit.root
        is_best = is_framed and responses.is_html(response) and response.status < (framed_by or 500)
        framed_by = response.status if is_best else framed_by
        if not _has_text(audit, url, response, is_best and audit.report.wants(Sight)):
            status = await _read_in_its_place(audit, name, response.status)
        if status:
            audit.examine(PolicyAnswer(url, status))


def _has_text(audit: StoreAudit, url: str, response: Response, for_frame: bool) -> bool:
    """False only if the policy is gone or empty. No parsed page is held while the next is asked."""
    is_gone = response.status in responses.GONE
    page = None if is_gone else audit.read(url, response, "policy")
    has_text = not (is_gone or (page and is_empty(page)))
    if for_frame:
        with suppress(Unread):
            _read_frame(audit, page.document if page else Document(response.text, response.url))
    return has_text


async def _read_in_its_place(audit: StoreAudit, name: str, status: int) -> int | None:
    """The policy's status, which is that of a page that stands for it. None if that is unknown."""
    if not audit.home:
        return None
    linked = Storefront(ShopPage(audit.store.url, audit.task.page_in(audit.home))).policy_pages()
    if not ((url := linked.get(name)) and audit.owns(url)):
        return status
    if url not in audit.statuses:
        response = await audit.get(url, address=audit.market.pinned(url))
        if response and response.status not in responses.GONE:
            audit.read(url, response, "policy")
    return min(status, audit.statuses[url]) if audit.has_read([url]) else None


def _read_frame(audit: StoreAudit, document: Document) -> None:
    """A policy has little but the theme around it, and so has the page that says it is missing."""
    view = View(document)
    audit.frame = frame_of(view.body) if view.root is view.body else None


async def read_single_page(audit: StoreAudit, url: str) -> RankingPage | None:
    """Runs the page checks on it, and gives what it answered as a `page` item."""
    if not (response := await audit.get(url)):
        audit.examine_failure(url)
        return None
    is_file = response.status == 200 and not responses.is_html(response)
    page = None if is_file else audit.read(url, response)
    headers = responses.header_lines(response)
    answer = read_ranking_page(chain_of(response), headers, page.document if page else None)
    audit.items.append(answer)
    return answer
