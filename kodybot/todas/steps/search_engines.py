"""robots.txt and the sitemap."""

from collections.abc import Iterable
from functools import partial

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.parsing.shop_page import role_of
from kodybot.policy import Policy
from kodybot.tasks.sitemaps import walk_sitemaps
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.search_engines import RobotsFile, SitemapRead, has_shrunk
from kodybot.web.canonical import standard_spelling
from kodybot.web.responses import GONE

_KEPT_PER_ROLE = 300
# A store that has stayed smaller for this long is meant to be.
_SHRUNK_FOR = 7 * 86400


async def read_robots(audit: StoreAudit) -> None:
    url = audit.at("/robots.txt")
    try:
        audit.require_not_refused(url)
        answer = await audit.confirm(
            url, lambda: audit.task.robots_file(url, own_hosts=audit.store.own_hosts)
        )
    except Unread as unread:
        audit.skip(url, unread.reason, unread.status)
        return
    if audit.accept(url, audit.count_refusal(url, answer)):
        paths = ("/", "/products/any-product", "/collections/any-collection")
        body = answer.body if answer.status == 200 else b""
        audit.examine(RobotsFile(url, answer.status, body, [audit.at(path) for path in paths]))


async def read_sitemap(
    audit: StoreAudit, policy: Policy, most_files: int, wanted: Iterable[str] = ()
) -> SitemapRead:
    """A large store's pages are too many to keep, so the caller names those it wonders about."""
    read = SitemapRead(audit.at("/sitemap.xml"), products_listed=len(audit.products))
    as_wanted = {standard_spelling(url): url for url in wanted}
    named, walked = {read.url}, set()
    async for url, sitemap in walk_sitemaps(partial(_fetch, audit, policy), named, most_files):
        walked.add(url)
        if isinstance(sitemap, Unread):
            status = sitemap.status or 0
            if url in audit.failures or (url in audit.statuses and status in (200, *GONE)):
                read.broken[url] = sitemap.reason
            else:
                audit.skip(url, sitemap.reason, sitemap.status)
                read.is_whole = False
            continue
        if sitemap.fault:
            read.broken[url] = sitemap.fault
        named.update(sitemap.sitemaps)
        for page in sitemap.pages:
            if held := as_wanted.get(standard_spelling(page)):
                read.holds[held] = None
            role = role_of(page)
            read.pages += 1
            read.products += role == "product"
            kept = audit.listed.setdefault(role, [])
            if len(kept) < _KEPT_PER_ROLE and audit.owns(page):
                kept.append(page)
    read.files_left = len(named - walked)
    read.is_whole &= not read.files_left
    _compare_with_before(audit, read)
    audit.examine(read)
    return read


async def _fetch(audit: StoreAudit, policy: Policy, url: str) -> Response:
    response = await audit.fetch(url, policy)
    if not audit.accept(url, response):
        raise Unread("it was refused")
    return response


def _compare_with_before(audit: StoreAudit, read: SitemapRead) -> None:
    now = audit.task.runtime.now()
    before, shrunk_at = audit.notes.get("sitemap", (0, None))
    is_news = now - (shrunk_at or now) < _SHRUNK_FOR and not audit.has_lost_products
    read.pages_before = before if is_news else 0
    if read.is_whole and not read.broken:
        shrunk = has_shrunk(read.pages_before, read.pages)
        audit.notes["sitemap"] = [before, shrunk_at or now] if shrunk else [read.pages, None]
