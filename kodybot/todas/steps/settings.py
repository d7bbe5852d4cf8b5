"""A store's domains, language, currency and 404 page."""

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.settings import DomainVariant, Locale, NotFoundProbe
from kodybot.todas.steps.home_page import read_meta
from kodybot.web import responses
from kodybot.web.urls import authority_of, origin_of, redact, site_of

NO_SUCH_PAGE = "/pages/todasbot-no-such-page"
MOST_VARIANTS = 4


async def read_settings(audit: StoreAudit, home: Response | None) -> None:
    await read_meta(audit)
    if response := await audit.get(nowhere := audit.at(NO_SUCH_PAGE)):
        audit.examine(NotFoundProbe(nowhere, response.status, redact(response.url)))
    if not home:
        return
    url, market, primary = audit.store.url, audit.store.market, f"{origin_of(home.url)}/"
    currencies = audit.market.own, audit.market.shown
    country = market or audit.market.country
    if audit.has_read([url]):
        audit.examine(Locale(url, audit.language, *currencies, country, not market))
    audit.examine(DomainVariant(url, primary, primary, home.status))
    for other in _other_variants(audit, primary)[:MOST_VARIANTS]:
        await _try_variant(audit, DomainVariant(other, primary))


def _other_variants(audit: StoreAudit, primary: str) -> list[str]:
    url = audit.store.url
    host, site = authority_of(url), site_of(url)
    urls = [f"http://{host}/"] if ":" not in host else []
    is_own_domain = not host[-1].isdigit() and "." in site and not site.endswith(".myshopify.com")
    if is_own_domain and host in (site, f"www.{site}"):
        urls += (f"https://{site}/", f"https://www.{site}/")
    urls += (f"{origin}/" for origin in audit.store.hosts)
    return [other for other in dict.fromkeys(urls) if other not in (url, primary)]


async def _try_variant(audit: StoreAudit, variant: DomainVariant) -> None:
    try:
        response = await audit.fetch(variant.url)
    except Unread as unread:
        if variant.url not in audit.failures:
            audit.skip(variant.url, unread.reason, unread.status)
            return
        variant.failure = unread.reason
    else:
        if not audit.accept(variant.url, response):
            return
        variant.final_url, variant.status = f"{origin_of(response.url)}/", response.status
        if response.status == 200 and responses.is_html(response):
            variant.other_language = _language(audit, response) != audit.language
    audit.examine(variant)


def _language(audit: StoreAudit, response: Response) -> str:
    try:
        return audit.task.page_in(response).language
    except Unread:
        return ""
