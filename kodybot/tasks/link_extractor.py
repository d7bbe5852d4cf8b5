"""Picks the addresses worth adding to the frontier, and spells each one way."""

from kodybot.parsing.document import Document
from kodybot.web.canonical import without_tracking
from kodybot.web.page_urls import may_be_page
from kodybot.web.urls import origin_of, resolve, site_of

_REMEMBERED = 300_000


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
