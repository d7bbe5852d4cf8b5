"""Pages that answer 200 and have nothing for a customer."""

import re

from kodybot.parsing.shop_page import ShopPage
from kodybot.parsing.soft_404 import is_soft_404
from kodybot.todas.view import View
from kodybot.utils.phrases import phrase
from kodybot.web.urls import redact, resolve

_REFRESH = re.compile(r"""\s*\d\b[^;,]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE).match


def refresh_target(page: ShopPage) -> str | None:
    """Where the page sends its visitors within seconds."""
    refresh = page.document.tree.css_first('meta[http-equiv="refresh" i]:not(noscript *)')
    found = _REFRESH(refresh.attrs.sget("content")) if refresh else None
    return resolve(found[1], page.final_url) if found else None


def leads_to(target: str) -> str:
    return phrase(f"It leads to {redact(target)}")


def emptiness(page: ShopPage, view: View) -> str:
    """How the page is without content of its own, if it is."""
    if view.is_blank:
        return phrase("It has nothing but what every page has.")
    if is_soft_404(page.document, "\n".join(view.lines)):
        return phrase("It answers 200 with the page for addresses that do not exist.")
    return ""
