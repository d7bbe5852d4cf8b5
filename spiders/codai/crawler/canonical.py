"""Which canonical addresses the crawler believes."""

from kodybot.parsing.document import Document
from kodybot.web.canonical import same_address, without_tracking
from kodybot.web.page_urls import may_be_page
from kodybot.web.responses import canonical_link
from kodybot.web.urls import path_of, site_of


def canonical_of(page: Document, headers: list[tuple[str, str]]) -> str | None:
    """The other address on its own site that the page would rather be known by."""
    stated = page.canonical or canonical_link(headers, page.url)
    if not stated or same_address(url := without_tracking(stated), page.url):
        return None
    # A template that names the front page on every page is a common mistake.
    if path_of(url) == "/" and "?" not in url and page.url.partition("?")[0] != url:
        return url if path_of(page.url) == "/" and "?" not in page.url else None
    return url if may_be_page(url, site_of(page.url)) else None
