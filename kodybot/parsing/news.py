"""The articles that a feed or a plain news page lists."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborNode

from kodybot.errors import Unread
from kodybot.parsing.document import Document, check_depth, squeeze
from kodybot.parsing.text import lines, remove, visible_copy
from kodybot.web.canonical import page_key
from kodybot.web.news_dates import in_utc
from kodybot.web.page_urls import NOT_A_PAGE
from kodybot.web.private_paths import is_for_visitors
from kodybot.web.urls import path_of, resolve, site_of

_FIRST_ELEMENT = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:\w+:)?([a-zA-Z]+)", re.DOTALL)
_LONG_ENTITY = re.compile(rb"<!ENTITY\s+\S{1,100}\s+[\"'][^\"']{40}").search
_LISTING = re.compile(
    r"/(?:tags?|categor(?:y|ies)|kategori(?:er)?|emner?|topics?|authors?|forfatter|page|side)/"
    r"|[?&](?:paged?|side)=\d"
).search
_READ_MORE = re.compile(r"(?:læs|les|läs|read|continue) \w+(?: \w+)?\W*|weiterlesen\W*", re.I)
_AROUND_THE_NEWS = (
    "nav, aside, [role=navigation], :is(header, footer):not(main *, article *), [rel~=author],"
    " [rel~=tag], [class*=cookie i]:not(:has(h1, main, article))"
)
_HEADINGS = "h2, h3, h4"
_MOST_HTML = 20_000


@dataclass
class Entry:
    url: str
    title: str
    published_at: str | None = None
    summary: str = ""
    """As HTML. `plain_text` is for the few that turn out new."""
    id: str | None = None


def is_feed(body: bytes) -> bool:
    """By its bytes, as servers label feeds loosely."""
    names = (found[1] for found in _FIRST_ELEMENT.finditer(body[:8000].replace(b"\0", b"")))
    return next(filter(None, names), b"").lower() in (b"rss", b"feed", b"rdf")


def feed_entries(body: bytes, url: str, content_type: str) -> list[Entry]:
    import feedparser

    if _LONG_ENTITY(body.replace(b"\0", b"")):
        raise Unread("the feed defines long XML entities, which are not expanded")
    try:
        # Given anything but a stream, feedparser may take it for a file name or an address.
        feed = feedparser.parse(
            io.BytesIO(body),
            response_headers={"content-location": url, "content-type": _as_xml(content_type)},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, LookupError, OverflowError, AssertionError, RecursionError):
        raise Unread("the feed could not be parsed") from None
    entries = [entry for each in feed.entries if (entry := _entry(each, url))]
    if not entries and (feed.entries or _is_malformed(feed)):
        raise Unread("the feed is malformed, or none of its entries has an address")
    ids = Counter(entry.id for entry in entries)
    for entry in entries:
        entry.id = entry.id if ids[entry.id] == 1 else None
    return entries


def plain_text(html: str) -> str:
    if "<" not in html and "&" not in html:
        return squeeze(html)
    return " ".join(lines(visible_copy(Document(html[:_MOST_HTML], ""))))


def page_entries(page: Document) -> list[Entry]:
    """Headlines that are links. On a page with none, links that read like headlines."""
    body = visible_copy(page)
    check_depth(body)
    remove(body, _AROUND_THE_NEWS)
    main = body.css_first("main") or body
    found: dict[str, Entry] = {}
    for candidates in (_headlines(main), _long_links(main)):
        for link, title, card in candidates:
            url = resolve(link.attrs.sget("href"), page.base)
            if url and title and _may_be_an_article(url, page.url):
                time, lead = (card and card.css_first(each) for each in ("time[datetime]", "p"))
                date = in_utc(time.attrs.sget("datetime")) if time else None
                summary = (lead.html or "").replace("\uffff", " ") if lead else ""
                title = "" if _READ_MORE.fullmatch(title) else title
                found.setdefault(page_key(url), Entry(url, title, date, summary))
        if found:
            break
    return list(found.values())


def _as_xml(content_type: str) -> str:
    """Under text/xml without a charset, feedparser would ignore the file's own declaration."""
    return ";".join(("application/xml", *content_type.split(";")[1:]))


def _is_malformed(feed: Any) -> bool:
    return "SAX" in type(feed.get("bozo_exception")).__name__


def _entry(entry: Any, base: str) -> Entry | None:
    # A plain dict, as feedparser's own warns when one date stands in for another.
    fields = dict(entry)
    link, id_ = fields.get("link"), fields.get("id") or ""
    if not (url := resolve(link or (id_ if id_.startswith("http") else None), base)):
        return None
    title = fields.get("title", "")
    is_html = "html" in fields.get("title_detail", {}).get("type", "")
    dates = (in_utc(fields.get(name)) for name in ("published", "updated", "created"))
    return Entry(
        url=url,
        title=plain_text(title) if is_html else squeeze(title),
        published_at=next(filter(None, dates), None),
        summary=fields.get("summary", ""),
        id=id_ or None,
    )


def _headlines(main: LexborNode) -> Iterator[tuple[LexborNode, str, LexborNode | None]]:
    for card in main.css("article:not(:has(article))"):
        heading = card.css_first(f"h1, {_HEADINGS}")
        if link := (heading and heading.css_first("a[href]")) or card.css_first("a[href]"):
            yield link, " ".join(lines(heading or link)), card
    for link in main.css(f":is({_HEADINGS}) a[href], a[href]:has({_HEADINGS})"):
        inner = link.css_first(_HEADINGS)
        yield link, " ".join(lines(inner or link)), link if inner else None


def _long_links(main: LexborNode) -> Iterator[tuple[LexborNode, str, LexborNode | None]]:
    for link in main.css("a[href]"):
        words = " ".join(lines(link))
        item = link.parent if link.parent and link.parent.tag == "li" else None
        if _READ_MORE.fullmatch(words) or len(words.split()) >= (2 if item else 4):
            yield link, words, item


def _may_be_an_article(url: str, listing: str) -> bool:
    return (
        site_of(url) == site_of(listing)
        and page_key(url) != page_key(listing)
        and (path_of(url) != "/" or "?" in url)
        and is_for_visitors(url)
        and not (_LISTING(url) or NOT_A_PAGE(path_of(url)))
    )
