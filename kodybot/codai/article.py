"""What codai's index keeps of a page."""

import re
from hashlib import sha256

from kodybot.codai.items import INDEXED_LENGTH, IndexedPage
from kodybot.codai.terms import language_of
from kodybot.parsing.document import Document
from kodybot.parsing.text import remove, take_readable_text
from kodybot.utils.times import iso
from kodybot.web.dates import parse_date
from kodybot.web.directives import Directives

_PUBLISHED = ("article:published_time", "date", "dc.date", "dc.date.issued", "dcterms.date")
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified")
_UNQUOTABLE = "[data-nosnippet]"
_MARKED = (
    f'{_UNQUOTABLE}, script[type="application/ld+json"], [itemprop^="date"], article time[datetime]'
)
_JSON_DATE = re.compile(r'"(date(?:Published|Modified))"\s*:\s*"([^"]{8,40})"').findall


def take_article(page: Document, url: str, status: int, directives: Directives) -> IndexedPage:
    """This uses the page up, so call it last."""
    title, declared, expires = page.title, page.language, directives.unavailable_after
    published, modified = page.meta_value(*_PUBLISHED), page.meta_value(*_MODIFIED)
    # One walk through the tree finds both the dates and the parts that may not be quoted.
    dates: dict[str | None, str | None] = {}
    has_unquotable = False
    for node in reversed(page.tree.css(_MARKED)):
        attributes = node.attributes
        has_unquotable |= "data-nosnippet" in attributes
        if node.tag == "script":
            dates.update(reversed(_JSON_DATE(node.text())))
        elif stated := attributes.get("datetime") or attributes.get("content"):
            dates[attributes.get("itemprop") or node.tag] = stated
    if has_unquotable and (body := page.tree.body):
        remove(body, _UNQUOTABLE)
    text = take_readable_text(page)[:INDEXED_LENGTH]
    return IndexedPage(
        url=url,
        final_url=page.url,
        status=status,
        title=title,
        text=text,
        language=language_of(text, declared),
        published_at=_first_date(published, dates.get("datePublished"), dates.get("time")),
        modified_at=_first_date(modified, dates.get("dateModified")),
        max_snippet=directives.max_snippet,
        unavailable_after=None if expires is None else iso(expires),
    )


def digest_of(page: IndexedPage) -> int:
    """Tells contents apart. It fits a 64-bit column, and is never 0."""
    content = f"{page.title[:300]}\n{page.text}".encode(errors="replace")
    return int.from_bytes(sha256(content).digest()[:7]) + 1


def _first_date(*stated: str | None) -> str | None:
    moment = next(filter(None, map(parse_date, stated)), None)
    return moment.isoformat(timespec="seconds") if moment else None
