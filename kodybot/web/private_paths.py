"""Carts, checkouts, logins and accounts: asking for them changes something, or carries a token."""

import re
from urllib.parse import unquote

from kodybot.errors import NotSent
from kodybot.utils.phrases import phrase
from kodybot.web.urls import path_of

_CART = (
    r"carts?(?!o)|basket|(?:\w*k(?:ø|oe?)bs|vare|handle)?kurv|varukorg|kundvagn|warenkorb"
    r"|check-?outs?|kass(?:e|an?)"
)
_ACCOUNT = r"(?:my-)?account|(?:min-|mitt-|mein-)?konto|customer_(?:authentication|identity)"
_LOGIN = r"log(?:ga?)?-?in[dn]?|log-?on|sign[_-]?(?:in|up)|wp-login|anmelden|\bsso\b|o?auth2?\b"
MENTIONS_PRIVATE = (
    rf"{_CART}|{_ACCOUNT}|{_LOGIN}|korg|log-?ga|payment|auth(?!or\b)|session|password|register"
)
"""Anywhere in a path, and with vaguer words: for a POST, where doubt must mean no."""

# A shop may well sell baskets, so what follows /products/ and the like is only a name.
_BEFORE = r"(?:/(?!(?:products?|produkte?r?|collections|\w*[ck]ategor\w+|blogs|tags?)/)[^/]*)*"
_END = r"(?:\.\w+)?(?:/|$)"
_IS_LOGIN = re.compile(rf"{_BEFORE}/(?:{_LOGIN}|password){_END}").match
_IS_PRIVATE = re.compile(
    rf"{_BEFORE}/(?:{_CART}|{_ACCOUNT}|{_LOGIN}|(?:wp-)?admin){_END}"
    rf"|(?:/[a-z]{{2}}(?:-[a-z]{{2}})?|/\d+)?/(?:orders|discount|localization){_END}"
).match
_LOG_OUT = (
    r"(?:log|sign)[_-]?(?:out|off)|log-?ud|logga?-?ut|utloggning|abmelden|deconectare|delogare"
)
_LIST = r"cart|basket|bag|wish-?list|favou?rites|compare|product_compare|kurv|varukorg|co[sș]"
_CHANGE = r"(?:add|change|clear|update|remove|delete|empty|adauga|sterge|tilf(?:ø|oe?)j)"
_ADD = rf"(?:add|remove|adauga)[_-]?(?:product|item)?(?:to|from|in)[_-]?(?:{_LIST})"
# In a manual or a blog, /logout is the name of a page.
_ABOUT = r"docs?|documentation|help|manual|reference|wiki|blogs?|guides?|tags?|products?"
_ACTION_IN_PATH = re.compile(
    rf"/(?:(?:login-)?(?:{_LOG_OUT})|{_ADD}|unsubscribe|dezabonare|(?:{_LIST})/(?:index/)?(?:{_CHANGE}|\d+:[\d:,]+)"
    rf"|\d+/(?:delete|remove|like|(?:up|down)?vote))(?:\.(?!htm)\w+)?(?:/|$)"
).search
_IS_ABOUT = re.compile(rf"/(?:{_ABOUT})/").search
_ACTION_IN_QUERY = re.compile(
    rf"(?:^|&)(?:add[-_]to[-_]\w+|(?:remove|undo)_item|_wpnonce|empty[_-]cart"
    rf"|(?:my)?(?:{_LOG_OUT})|{_ADD}"
    rf"|(?:action|act|do|op|cmd|task|mode|route)=(?:[\w/]*[/.])?"
    rf"(?:{_LOG_OUT}|{_ADD}|{_CHANGE}(?:_\w+)?|buy_now|unsubscribe|vote))(?:[=&]|$)"
).search
_CHANGES_A_LIST = re.compile(
    rf"[/=](?:{_LIST})(?:\.\w+|/)?[?&](?:.*&)?{_CHANGE}(?:_\w+)?(?:[=&]|$)"
).search


class DoesSomething(NotSent):
    def __init__(self) -> None:
        super().__init__(
            phrase("asking for it would do something on the site, such as fill a cart")
        )


def is_action(url: str) -> bool:
    """Whether asking for the address would change something, such as a cart."""
    target = unquote(url[url.index("/", 8) :]).lower()
    path, _, query = target.partition("?")
    if (found := _ACTION_IN_PATH(path)) and not _IS_ABOUT(path, 0, found.start() + 1):
        return True
    return bool(query and (_ACTION_IN_QUERY(query) or _CHANGES_A_LIST(target)))


def is_private(url: str) -> bool:
    return bool(_IS_PRIVATE(unquote(path_of(url)).lower()))


def is_login(url: str) -> bool:
    """A store's password page is one too, though it is not private."""
    return bool(_IS_LOGIN(path_of(url).lower()))


def is_for_visitors(url: str) -> bool:
    return not (is_private(url) or is_login(url) or is_action(url))
