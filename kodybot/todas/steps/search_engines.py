"""robots.txt and the sitemap."""

from collections.abc import Container
from functools import partial

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.parsing.shop_page import role_of
from kodybot.policy import Policy
from kodybot.tasks.sitemaps import walk_sitemaps
from kodybot.todas.audit import Survey
from kodybot.todas.checks.search_engines import RobotsFile, SitemapRead, has_shrunk
from kodybot.web import responses

_KEPT_PER_ROLE = 300
# A store that has stayed smaller for this long is meant to be.
_SHRUNK_FOR = 7 * 86400


async def read_robots(survey: Survey) -> None:
    url = survey.at("/robots.txt")
    try:
        survey.require_welcome(url)
        answer = await survey.task.robots_file(url, own_hosts=survey.store.own_hosts)
    except Unread as unread:
        survey.skip(url, unread.reason, unread.status)
        return
    if survey.accept(url, survey.heard(url, answer)):
        paths = ("/", "/products/any-product", "/collections/any-collection")
        body = answer.body if answer.status == 200 else b""
        survey.examine(RobotsFile(url, answer.status, body, [survey.at(path) for path in paths]))


async def read_sitemap(
    survey: Survey, policy: Policy, most_files: int, wanted: Container[str] = ()
) -> SitemapRead:
    """A large store's pages are too many to keep, so the caller names those it wonders about."""
    read = SitemapRead(survey.at("/sitemap.xml"), products_listed=len(survey.products))
    named, walked = {read.url}, set()
    async for url, sitemap in walk_sitemaps(partial(_fetch, survey, policy), named, most_files):
        walked.add(url)
        if isinstance(sitemap, Unread):
            status = sitemap.status or 0
            if url in survey.statuses and (status in (200, *responses.GONE) or status >= 500):
                read.broken[url] = sitemap.reason
            else:
                survey.skip(url, sitemap.reason, sitemap.status)
                read.is_whole = False
            continue
        named.update(sitemap.sitemaps)
        for page in sitemap.pages:
            if page in wanted:
                read.holds[page] = None
            role = role_of(page)
            read.pages += 1
            read.products += role == "product"
            kept = survey.listed.setdefault(role, [])
            if len(kept) < _KEPT_PER_ROLE and survey.owns(page):
                kept.append(page)
    read.is_whole &= named <= walked
    _compare_with_before(survey, read)
    survey.examine(read)
    return read


async def _fetch(survey: Survey, policy: Policy, url: str) -> Response:
    response = await survey.fetch(url, policy)
    if not survey.accept(url, response):
        raise Unread("it was refused")
    return response


def _compare_with_before(survey: Survey, read: SitemapRead) -> None:
    now = survey.task.runtime.now()
    before, shrunk_at = survey.notes.get("sitemap", (0, None))
    read.pages_before = before if now - (shrunk_at or now) < _SHRUNK_FOR else 0
    if read.is_whole and not read.broken:
        shrunk = has_shrunk(read.pages_before, read.pages)
        survey.notes["sitemap"] = [before, shrunk_at or now] if shrunk else [read.pages, None]
