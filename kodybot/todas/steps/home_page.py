"""The home page: whether the store is open at all, its certificate and its theme."""

import re

from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.errors import BadCertificate, Ending, Unread
from kodybot.parsing.shop_page import ShopPage
from kodybot.tasks.second_look import Look
from kodybot.todas import shopify
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.store import Certificate, HomePage, State, Themes, Timing
from kodybot.todas.reader import how
from kodybot.todas.store_notes import Theme
from kodybot.todas.storefront import Storefront
from kodybot.utils.loose_json import dig, parse, text
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.urls import origin_of, path_of

SECOND_PAGE = "/collections/all"

_PASSWORD_FORM = re.compile(rb"""value=["']?storefront_password""")


async def open_store(audit: StoreAudit) -> bool:
    """Reads the home page. False if the store is closed, so that the rest would only be noise."""
    return (await read_home_page(audit))[0]


async def read_home_page(audit: StoreAudit) -> tuple[bool, Response | None]:
    """Like `open_store`, and with the home page's answer if it was read."""
    return await audit.twice(lambda: _read_front(audit))


async def _read_front(audit: StoreAudit) -> tuple[bool, Response | None]:
    url, other = audit.store.url, audit.at(SECOND_PAGE)
    home, confirmed = await _ask(audit, url), True
    if closed := _closure(home):
        state, said = closed
        if state == "password":
            audit.examine(
                HomePage(url, state, phrase(f"The home page {said}."), audit.store.setting_up)
            )
            return False, None
        await audit.pause()
        second = await _ask(audit, other)
        if also := _confirmation(home, second):
            audit.failures[url] = phrase(f"The home page {said}, and {SECOND_PAGE} {also}.")
            audit.examine(HomePage(url, state, audit.failures[url]))
            return False, None
        if isinstance(second, Unread) or not audit.accept(other, second):
            audit.skip(url, f"it {said}, and a second page could not confirm that")
            return False, None
        audit.is_open()
        # It may have been a passing error. A busy answer gets no second try, though.
        if home.status in responses.BUSY:
            confirmed = await audit.task.failed_before(url, home)
        else:
            home = await _ask(audit, url)
    audit.note_ending(url, Look(home, confirmed))
    if isinstance(home, Unread):
        audit.skip(url, home.reason, home.status)
    if isinstance(home, Unread) or not audit.accept(url, home):
        audit.examine_failure(url, "home")
        return True, None
    if home.status >= 400:
        audit.failures[url] = phrase(f"It {how(home)}.")
        audit.examine_failure(url, "home")
        return True, None
    audit.is_open()
    _read_home(audit, home)
    return True, home


async def read_meta(audit: StoreAudit) -> None:
    """The store's own currency and country. Not every store publishes them."""
    market = audit.market
    if (response := await audit.get(audit.at("/meta.json"))) and response.status == 200:
        meta = parse(response.body)
        market.own = text(dig(meta, "currency"), 3).upper()
        market.country = text(dig(meta, "country"), 2).upper()
        audit.myshopify_host = audit.myshopify_host or text(dig(meta, "myshopify_domain"))
        count = text(dig(meta, "published_products_count"), 9)
        audit.stated_products = int(count) if count.isdecimal() else 0
    *seen, proven = audit.notes.get("currencies", ("", "", ""))
    market.presumed = proven if seen == [market.own, market.shown] else ""


def note_market(audit: StoreAudit) -> None:
    if (market := audit.market).proven:
        audit.notes["currencies"] = [market.own, market.shown, market.proven]


async def _ask(audit: StoreAudit, url: str) -> Response | Unread:
    try:
        return await audit.ask(url)
    except Unread as unread:
        return unread.with_traceback(None)


def _closure(answer: Response | Unread) -> tuple[State, str] | None:
    """How an answer would be closed to a customer too. Refusing a robot is not."""
    ending = responses.ending(answer)
    if isinstance(answer, BadCertificate):
        return "untrusted", how(answer)
    if ending is Ending.SITE_FAILED:
        return "down", how(answer)
    if isinstance(answer, Unread) or responses.is_challenge(answer):
        return None
    if path_of(answer.url).endswith("/password") or _PASSWORD_FORM.search(answer.body):
        return "password", phrase("leads to the password form")
    if answer.status == 402:
        return "frozen", how(answer)
    return ("down", how(answer)) if answer.status in (*responses.GONE, 423) else None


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
    # A parked domain or a blank page does not move a store to another platform.
    if platform := Storefront(page).platform:
        audit.notes["platform"] = platform
    audit.market.shown = shopify.shown_currency(document)
    audit.myshopify_host = text(shopify.script_value(document, "shop"))
    if audit.report.wants(Themes) and (theme := shopify.read_theme(document)):
        before = audit.notes.get("theme")
        audit.examine(Themes(audit.store.url, Theme(**before) if before else None, theme))
        audit.notes["theme"] = theme._asdict()
