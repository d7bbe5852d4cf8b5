"""A page's links, and the words around them."""

from kodybot.parsing.document import Document
from kodybot.web.urls import resolve

# Cloudflare's script turns this address back into an e-mail link; asked for, it answers 404.
_LINKS = ':is(a, area)[href]:not([href^="#"], [href*="/cdn-cgi/l/email-protection"])'


def linked_addresses(page: Document) -> list[str]:
    """Each web address once, also from menus that are folded away."""
    hrefs = dict.fromkeys(node.attrs.sget("href") for node in page.tree.css(_LINKS))
    return list(dict.fromkeys(url for href in hrefs if (url := resolve(href, page.base))))
