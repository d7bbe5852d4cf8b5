"""The articles that a plain news page lists."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, check_depth
from kodybot.parsing.feeds import Entry
from kodybot.parsing.text import one_line, remove, visible_copy
from kodybot.web.canonical import page_key
from kodybot.web.news_dates import in_utc
from kodybot.web.page_urls import NOT_A_PAGE
from kodybot.web.private_paths import is_for_visitors
from kodybot.web.urls import path_of, resolve, site_of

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
# lexbor matches `:is(h2, h3) a` only where the link is a direct child.
_IN_HEADINGS = "h2 a[href], h3 a[href], h4 a[href]"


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


def _headlines(main: LexborNode) -> Iterator[tuple[LexborNode, str, LexborNode | None]]:
    for card in main.css("article:not(:has(article))"):
        heading = card.css_first(f"h1, {_HEADINGS}")
        if link := (heading and heading.css_first("a[href]")) or card.css_first("a[href]"):
            yield link, one_line(heading or link), card
    for link in main.css(f"{_IN_HEADINGS}, a[href]:has({_HEADINGS})"):
        inner = link.css_first(_HEADINGS)
        yield link, one_line(inner or link), link if inner else None


def _long_links(main: LexborNode) -> Iterator[tuple[LexborNode, str, LexborNode | None]]:
    for link in main.css("a[href]"):
        words = one_line(link)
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
