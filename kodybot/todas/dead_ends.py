"""Pages that answer 200 and have nothing for a customer."""

import re

from kodybot.parsing.shop_page import ShopPage
from kodybot.todas.view import View
from kodybot.web.urls import path_of, redact, resolve

_REFRESH = re.compile(r"""\s*\d\b[^;,]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE).match
_SAYS_NOT_FOUND = re.compile(
    r"^\W*(?:\w+ )?404\W*$|\b(?:page|sidan|siden)\b.{0,25}"
    r"(?:not (?:be )?found|not exist|(?:hittades|finns) inte|inte hittas|ikke fundet|findes ikke)",
    re.IGNORECASE,
).search


def refresh_target(page: ShopPage) -> str | None:
    """Where the page sends its visitors within seconds."""
    refresh = page.document.tree.css_first('meta[http-equiv="refresh" i]:not(noscript *)')
    found = _REFRESH(refresh.attrs.sget("content")) if refresh else None
    return resolve(found[1], page.final_url) if found else None


def leads_to(target: str) -> str:
    return f"It leads to {redact(target)}"


def emptiness(page: ShopPage, view: View) -> str:
    """How the page is without content of its own, if it is."""
    if view.is_blank:
        return "It has nothing but what every page has."
    is_marked = path_of(page.document.canonical or page.url) == "/404"
    if is_marked or (len(view.lines) < 8 and any(map(_SAYS_NOT_FOUND, view.lines[:2]))):
        return "It answers 200 with the page for addresses that do not exist."
    return ""
