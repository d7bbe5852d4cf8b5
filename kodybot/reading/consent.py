"""Which consent tool a page uses."""

import re

from kodybot.reading.document import Document

_TOOLS = {
    "Cookiebot": r"cookiebot|data-cookieconsent",
    "Cookie Information": r"cookieinformation|data-category-consent",
    "OneTrust": r"onetrust|cookielaw\.org|optanon",
    "CookieYes": r"cookieyes",
    "Usercentrics": r"usercentrics",
    "Complianz": r"complianz|cmplz",
    "Didomi": r"didomi",
    "iubenda": r"iubenda",
    "Klaro": r"\bklaro\b",
    "Cookie Script": r"cookie-script\.com|data-cookiescript",
    "CookieFirst": r"cookiefirst",
    "consentmanager": r"consentmanager\.net",
    "Borlabs Cookie": r"borlabs-?cookie",
    "Termly": r"termly\.io",
    "Pandectes": r"pandectes",
    "Shopify's cookie banner": r"shopify-pc__banner|privacy-banner/storefront-banner",
}


def consent_tool(page: Document) -> str | None:
    """By the page's scripts and element ids, so that merely writing about a tool does not count."""
    ids = (node.id or "" for node in page.tree.css("[id]"))
    traces = " ".join((*(node.html or "" for node in page.tree.css("script")), *ids)).lower()
    return next((tool for tool, trace in _TOOLS.items() if re.search(trace, traces)), None)
