"""Reads a site's sitemaps, following indexes."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.policy import ANY_TYPE, Policy
from kodybot.web import responses
from kodybot.web.encodings import BadEncoding, TooLarge
from kodybot.web.sitemaps import MAX_BYTES, BadSitemap, Sitemap, parse_sitemap


def for_sitemaps(policy: Policy) -> Policy:
    """Any media type, as servers label sitemaps loosely, and the larger limit that they get."""
    return policy.but(reads=ANY_TYPE, max_bytes=MAX_BYTES)


async def walk_sitemaps(
    fetch: Callable[[str], Awaitable[Response]], urls: Iterable[str], most_files: int
) -> AsyncIterator[tuple[str, Sitemap | Unread]]:
    """Each file once, breadth first, with what it lists or why it was not read."""
    queue = deque(seen := dict.fromkeys(urls))
    for _ in range(most_files):
        if not queue:
            return
        url = queue.popleft()
        try:
            sitemap = sitemap_in(await fetch(url))
        except Unread as unread:
            yield url, unread
        else:
            for child in sitemap.sitemaps:
                if child not in seen:
                    seen[child] = None
                    queue.append(child)
            yield url, sitemap


def sitemap_in(response: Response) -> Sitemap:
    """Raises `Unread`, with status 200 if the file itself is at fault."""
    if response.status != 200 or responses.is_challenge(response):
        raise Unread(
            responses.trouble(response), response.status if response.status != 200 else None
        )
    try:
        return parse_sitemap(response.body, response.url)
    except TooLarge as error:
        raise Unread(str(error)) from None
    except (BadSitemap, BadEncoding) as error:
        raise Unread(str(error), 200) from None
