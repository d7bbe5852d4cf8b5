"""Carts, checkouts, logins and accounts: asking for them changes something, or carries a token."""

import re
from urllib.parse import unquote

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
_ACTION = re.compile(
    r"[?&](?:add[-_]to[-_]\w+|remove_item|_wpnonce|action=(?:logout|add|delete))\b"
    r"|/(?:cart/(?:add|change|clear|update|\d+:\d+)|log-?out|log-?ud|sign-?out)(?![\w-])"
)


def is_action(url: str) -> bool:
    """Whether asking for the address would change something, such as a cart."""
    return bool(_ACTION.search(url.lower()))


def is_private(url: str) -> bool:
    return bool(_IS_PRIVATE(unquote(path_of(url)).lower()))


def is_login(url: str) -> bool:
    """A store's password page is one too, though it is not private."""
    return bool(_IS_LOGIN(path_of(url).lower()))


def is_for_visitors(url: str) -> bool:
    return not (is_private(url) or is_login(url) or is_action(url))
