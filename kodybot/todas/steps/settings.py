"""A store's domains, language, currency and 404 page."""

from scrapy.http import Response

from kodybot.errors import NoAnswer, Unread
from kodybot.todas.audit import Survey
from kodybot.todas.checks.settings import Entrance, Locale, Nowhere
from kodybot.todas.steps.home_page import read_meta
from kodybot.web import responses
from kodybot.web.urls import authority_of, origin_of, redact, site_of

NO_SUCH_PAGE = "/pages/todasbot-no-such-page"
MOST_ENTRANCES = 4


async def read_settings(survey: Survey, home: Response | None) -> None:
    await read_meta(survey)
    if response := await survey.get(nowhere := survey.at(NO_SUCH_PAGE)):
        survey.examine(Nowhere(nowhere, response.status, redact(response.url)))
    if not home:
        return
    url, market, primary = survey.store.url, survey.store.market, f"{origin_of(home.url)}/"
    currency = survey.shown_currency or survey.currency
    if survey.has_read([url]):
        survey.examine(Locale(url, survey.language, currency, market or survey.country, not market))
    survey.examine(Entrance(url, primary, primary, home.status))
    for other in _other_entrances(survey, primary)[:MOST_ENTRANCES]:
        await _try_entrance(survey, Entrance(other, primary))


def _other_entrances(survey: Survey, primary: str) -> list[str]:
    url = survey.store.url
    host, site = authority_of(url), site_of(url)
    urls = [f"http://{host}/"] if ":" not in host else []
    is_own_domain = not host[-1].isdigit() and "." in site and not site.endswith(".myshopify.com")
    if is_own_domain and host in (site, f"www.{site}"):
        urls += (f"https://{site}/", f"https://www.{site}/")
    urls += (f"{origin}/" for origin in survey.store.hosts)
    return [other for other in dict.fromkeys(urls) if other not in (url, primary)]


async def _try_entrance(survey: Survey, entrance: Entrance) -> None:
    try:
        response = await survey.fetch(entrance.url)
    except Unread as unread:
        if not (isinstance(unread, NoAnswer) or "does not resolve" in unread.reason):
            survey.skip(entrance.url, unread.reason, unread.status)
            return
        entrance.failure = unread.reason
    else:
        if not survey.accept(entrance.url, response):
            return
        entrance.final_url, entrance.status = f"{origin_of(response.url)}/", response.status
        if response.status == 200 and responses.is_html(response):
            entrance.other_language = _language(survey, response) != survey.language
    survey.examine(entrance)


def _language(survey: Survey, response: Response) -> str:
    try:
        return survey.task.page_in(response).language
    except Unread:
        return ""
