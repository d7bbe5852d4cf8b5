"""A page's title, readable text and dates."""

import re
from typing import NamedTuple

from kodybot.parsing.document import Document
from kodybot.parsing.text import find_content, remove
from kodybot.web.dates import parse_date

_PUBLISHED = ("article:published_time", "date", "dc.date", "dc.date.issued", "dcterms.date")
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified")
_UNQUOTABLE = "[data-nosnippet]"
_MARKED = (
    f'{_UNQUOTABLE}, script[type="application/ld+json"], [itemprop^="date"], article time[datetime]'
)
_JSON_DATE = re.compile(r'"(date(?:Published|Modified))"\s*:\s*"([^"]{8,40})"').findall


class Article(NamedTuple):
    title: str
    text: str
    published_at: str | None
    modified_at: str | None
    headings: list[tuple[int, int]]
    """The number of each line of the text that is a heading, and its level."""


def take_article(page: Document) -> Article:
    """This uses the page up, so call it last."""
    title = page.title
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
    readable = find_content(page)
    return Article(
        title,
        readable.text,
        _first_date(published, dates.get("datePublished"), dates.get("time")),
        _first_date(modified, dates.get("dateModified")),
        readable.headings,
    )


def _first_date(*stated: str | None) -> str | None:
    moment = next(filter(None, map(parse_date, stated)), None)
    return moment.isoformat(timespec="seconds") if moment else None
