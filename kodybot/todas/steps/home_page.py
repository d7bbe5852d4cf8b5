"""The home page: whether the store is open at all, its certificate and its theme."""

import re

from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.errors import BadCertificate, DownloadFailed, NoSuchHost, TooManyRedirects, Unread
from kodybot.parsing.shop_page import ShopPage
from kodybot.todas import shopify
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.pages import Answered
from kodybot.todas.checks.store import Certificate, HomePage, State, Themes, Timing
from kodybot.todas.store_notes import Theme
from kodybot.utils.loose_json import dig, parse, text
from kodybot.web import responses
from kodybot.web.urls import origin_of, path_of

SECOND_PAGE = "/collections/all"

_PASSWORD_FORM = re.compile(rb"""value=["']?storefront_password""")


async def open_store(audit: StoreAudit) -> bool:
    """Reads the home page. False if the store is closed, so that the rest would only be noise."""
    return (await read_home_page(audit))[0]


async def read_home_page(audit: StoreAudit) -> tuple[bool, Response | None]:
    """Like `open_store`, and with the home page's answer if it was read."""
    url = audit.store.url
    home = await _ask(audit, url)
    if closed := _closure(home):
        state, how = closed
        if state == "password":
            audit.examine(HomePage(url, state, f"The home page {how}.", audit.store.setting_up))
            return False, None
        second = await _ask(audit, audit.at(SECOND_PAGE))
        if confirmed := _confirmation(home, second):
            evidence = f"The home page {how}, and {SECOND_PAGE} {confirmed}."
            audit.examine(HomePage(url, state, evidence))
            return False, None
        if isinstance(second, Unread) or not audit.accept(audit.at(SECOND_PAGE), second):
            audit.skip(url, f"it {how}, and a second page could not confirm that")
            return False, None
        audit.is_open()
        # It may have been a passing error. A busy answer gets no second try, though.
        if home.status not in responses.BUSY:
            home = await _ask(audit, url)
    if isinstance(home, Unread):
        audit.skip(url, home.reason, home.status)
        return True, None
    if not audit.accept(url, home):
        return True, None
    if home.status >= 400:
        audit.examine(Answered(url, home.status, "home"))
        return True, None
    audit.is_open()
    _read_home(audit, home)
    return True, home


async def read_meta(audit: StoreAudit) -> None:
    """The store's own currency and country. Not every store publishes them."""
    if (response := await audit.get(audit.at("/meta.json"))) and response.status == 200:
        meta = parse(response.body)
        audit.currency = audit.currency or text(dig(meta, "currency"), 3).upper()
        audit.country = text(dig(meta, "country"), 2).upper()
        audit.myshopify_host = audit.myshopify_host or text(dig(meta, "myshopify_domain"))


async def _ask(audit: StoreAudit, url: str) -> Response | Unread:
    try:
        return await audit.fetch(url)
    except Unread as unread:
        return unread.with_traceback(None)


def _closure(answer: Response | Unread) -> tuple[State, str] | None:
    """How an answer would be closed to a customer too. Refusing a robot is not."""
    if isinstance(answer, Unread):
        if isinstance(answer, BadCertificate):
            return "untrusted", f"failed: {answer.reason}"
        is_down = isinstance(answer, DownloadFailed | NoSuchHost | TooManyRedirects)
        return ("down", f"failed: {answer.reason}") if is_down else None
    if responses.is_challenge(answer):
        return None
    if path_of(answer.url).endswith("/password") or _PASSWORD_FORM.search(answer.body):
        return "password", "leads to the password form"
    how = f"answered {responses.describe(answer.status)}"
    if answer.status == 402:
        return "frozen", how
    asks_to_wait = answer.status == 503 and responses.header(answer, "Retry-After")
    is_down = answer.status in (*responses.GONE, 423) or answer.status >= 500
    return ("down", how) if is_down and not asks_to_wait else None


def _confirmation(home: Response | Unread, second: Response | Unread) -> str | None:
    closed = _closure(second)
    # A store that is up may lack the second page.
    if second.status in responses.GONE and home.status not in (*responses.GONE, 402):
        return None
    return closed[1] if closed else None


def _read_home(audit: StoreAudit, response: Response) -> None:
    url = audit.store.url
    if audit.owns(response.url):
        audit.root = f"{origin_of(response.url)}/"
    assert isinstance(response.request, BotRequest)
    audit.examine(Timing(url, response.request.seconds))
    if response.certificate and audit.report.wants(Certificate):
        from cryptography import x509

        expires = x509.load_der_x509_certificate(response.certificate).not_valid_after_utc
        audit.examine(Certificate(url, expires.timestamp(), audit.task.runtime.now()))
    if page := audit.read(url, response, "home"):
        _read_scripts(audit, page)


def _read_scripts(audit: StoreAudit, page: ShopPage) -> None:
    document = page.document
    audit.language = document.language
    audit.shown_currency = shopify.shown_currency(document)
    # With another rate, the page converts from a currency that it does not name.
    if text(dig(shopify.script_value(document, "currency"), "rate")) in ("1", "1.0", ""):
        audit.currency = audit.shown_currency
    audit.myshopify_host = text(shopify.script_value(document, "shop"))
    if audit.report.wants(Themes) and (theme := shopify.read_theme(document)):
        before = audit.notes.get("theme")
        audit.examine(Themes(audit.store.url, Theme(**before) if before else None, theme))
        audit.notes["theme"] = theme._asdict()
