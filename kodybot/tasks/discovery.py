"""Picks the links worth adding to the frontier."""

import re

from kodybot.reading.document import Document
from kodybot.web.addresses import origin_of, path_of, resolve, site_of

_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|m?js|json|xml|rss|atom|txt|csv|ics|pdf"
    r"|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|zip|gz|tgz|bz2|xz|7z|rar|tar|dmg|exe|msi|apk|iso"
    r"|mp[34]|m4[av]|wav|ogg|flac|webm|mov|avi|mkv|woff2?|ttf|otf|eot)$",
    re.IGNORECASE,
).search
_REMEMBERED = 300_000


class Discovery:
    """Most links repeat from page to page, so those are dropped as they are written, unparsed.

    Forgetting is harmless: the frontier knows every address anyway.
    """

    def __init__(self) -> None:
        self._seen: dict[str, set[str]] = {}
        self._count = 0

    def new_links(self, page: Document) -> list[str]:
        """The page's links to what may be other pages of its site."""
        if self._count > _REMEMBERED:
            self._seen, self._count = {}, 0
        base, site = page.base, site_of(page.url)
        seen = self._seen.setdefault(f"{site} {origin_of(base)}", set())
        known = len(seen)
        links = []
        for href in page.followable_hrefs():
            if href in seen or href.startswith("#"):
                continue
            url = resolve(href, base)
            if url and url not in seen:
                seen.add(url)
                if site_of(url) == site and not _NOT_A_PAGE(path_of(url)):
                    links.append(url)
            # Any other form means something else on the next page.
            if href.startswith(("/", "http://", "https://")):
                seen.add(href)
        self._count += len(seen) - known
        return links
