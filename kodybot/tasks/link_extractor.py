"""Picks the addresses worth adding to the frontier, and spells each one way."""

from kodybot.parsing.document import Document
from kodybot.web.canonical import same_address, without_tracking
from kodybot.web.page_urls import may_be_page
from kodybot.web.responses import canonical_link
from kodybot.web.urls import origin_of, path_of, resolve, site_of

_REMEMBERED = 300_000


def canonical_of(page: Document, headers: list[tuple[str, str]]) -> str | None:
    """The other address on its own site that the page would rather be known by."""
    stated = page.canonical or canonical_link(headers, page.url)
    if not stated or same_address(url := without_tracking(stated), page.url):
        return None
    # A template that names the front page on every page is a common mistake.
    if path_of(url) == "/" and "?" not in url and page.url.partition("?")[0] != url:
        return url if path_of(page.url) == "/" and "?" not in page.url else None
    return url if may_be_page(url, site_of(page.url)) else None


class LinkExtractor:
    """Most links repeat from page to page, so those are dropped as they are written, unparsed.

    It remembers hashes, so that long addresses take no more room than short ones. Forgetting is
    harmless: the frontier knows every address anyway.
    """

    def __init__(self) -> None:
        self._seen: dict[str, set[int]] = {}
        self._count = 0

    def new_links(self, page: Document) -> list[str]:
        """The page's links to what may be other pages of its site."""
        if self._count > _REMEMBERED:
            self._seen, self._count = {}, 0
        base, site = page.base, site_of(page.url)
        seen = self._seen.setdefault(f"{site} {origin_of(base)}", set())
        known = len(seen)
        links = []
        for href in dict.fromkeys(page.followable_hrefs()):
            if hash(href) in seen or href.startswith("#"):
                continue
            url = resolve(href, base)
            if url and hash(url := without_tracking(url)) not in seen:
                seen.add(hash(url))
                if may_be_page(url, site):
                    links.append(url)
            # Any other form means something else on the next page.
            if href.startswith(("/", "http://", "https://")):
                seen.add(hash(href))
        self._count += len(seen) - known
        return links
