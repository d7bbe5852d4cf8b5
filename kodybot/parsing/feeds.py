"""The entries of an RSS, Atom or JSON feed, however untidy."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import unquote, urljoin

from kodybot.errors import Unread
from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.text import lines, visible_copy
from kodybot.utils import charsets, loose_json
from kodybot.utils.loose_xml import Element, elements, unescape
from kodybot.web import encodings
from kodybot.web.news_dates import in_utc
from kodybot.web.urls import resolve

# What a server prints before the feed, such as a PHP warning, has none of a page's elements.
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:\w+:)?(?P<feed>rss|feed|rdf)[\s>/]"
    r"|<(?P<page>html|head|body|title|script|svg|main|textarea)[\s>/]",
    re.DOTALL | re.IGNORECASE,
)
_ROOT_WITHIN = 50_000
_JSON_FEED = re.compile(r"jsonfeed\.org\\?/version").search
_JSON_START = re.compile(r'\{\s*"').search
_ENTITY = re.compile(r"""<!ENTITY\s+(\w{1,32})\s+["']([^"']{0,40})""")
_LONGEST_ENTITY = 39
_HAS_MARKUP = re.compile(r"</[a-zA-Z]\w*>|<br ?/?>").search
_DATES = ("published", "pubdate", "*:published", "issued", "*:issued")
_LATER_DATES = ("*:date", "updated", "*:updated", "modified", "*:modified", "created", "*:created")
_MOST_HTML, _MOST_BYTES = 20_000, 10_000_000


@dataclass
class Entry:
    url: str
    """The feed's own address, for an entry that has none."""
    title: str
    published_at: str | None = None
    summary: str = ""
    """As HTML, like `content`. `plain_text` is for the few that turn out new."""
    content: str = ""
    id: str | None = None
    fragment: str = ""
    has_page: bool = True
    """False if `url` is only the feed, or a file such as a podcast's episode."""


def feed_entries(body: bytes, url: str, content_type: str = "") -> list[Entry] | None:
    """None if it is no feed. That is told from its content, as servers label feeds loosely."""
    try:
        body = encodings.unpack(body, _MOST_BYTES)
    except (encodings.BadEncoding, encodings.TooLarge) as error:
        raise Unread(str(error)) from None
    text = charsets.decode(body, content_type, url)
    root = next((each for each in _ROOT.finditer(text, 0, _ROOT_WITHIN) if each.lastgroup), None)
    start = _JSON_START(text, 0, root.start() if root else _ROOT_WITHIN)
    if start and _JSON_FEED(text):
        entries = list(_from_json(text[start.start() :], url))
    elif root and root["feed"]:
        # A browser, too, sees the declaration of an encoding only at the very start.
        if (declared := body.find(b"<?xml", 0, _ROOT_WITHIN)) > len(b"BOM"):
            return feed_entries(body[declared:], url, content_type)
        entries = _from_xml(_with_own_entities(text, root.start()), root["feed"], url)
    else:
        return None
    entries = [
        each for each in entries if each.has_page or each.title or each.summary or each.content
    ]
    ids = Counter(entry.id for entry in entries)
    for entry in entries:
        entry.id = entry.id if ids[entry.id] == 1 else None
    return entries


def plain_text(html: str) -> str:
    return " ".join(text_lines(html[:_MOST_HTML]))


def text_lines(html: str) -> list[str]:
    if "<" not in html and "&" not in html:
        return [line for each in html.split("\n\n") if (line := squeeze(each))]
    return lines(visible_copy(Document(html, "")))


def _located(entry: Entry, pages: list[tuple[str, str]], files: list[tuple[str, str]]) -> Entry:
    """Gives the entry the first of these addresses, each with its base, that is on the web."""
    for number, (address, base) in enumerate((*pages, *files)):
        # Some feeds escape an address twice, or leave its scheme out.
        address = re.sub(r"^(?=www\.)", "//", address.replace("&amp;", "&"))
        if address and (url := resolve(address, base)):
            entry.url, entry.fragment = url, unquote(address.partition("#")[2])[:200]
            entry.has_page = number < len(pages)
            return entry
    entry.has_page = False
    return entry


def _from_json(text: str, url: str) -> Iterator[Entry]:
    items = loose_json.dig(loose_json.parse(text), "items")
    if not isinstance(items, list):
        raise Unread("the feed is malformed")
    for item in loose_json.objects(items):
        id_, page, external, published, modified = (
            loose_json.text(item.get(name), 2048)
            for name in ("id", "url", "external_url", "date_published", "date_modified")
        )
        entry = Entry(
            url=url,
            title=loose_json.text(item.get("title")),
            published_at=in_utc(published) or in_utc(modified),
            summary=escape(_string(item.get("summary")), quote=False),
            content=_string(item.get("content_html"))
            or _as_html(_string(item.get("content_text"))),
            id=id_ or None,
        )
        pages = (page, external, id_ if id_.startswith("http") else "")
        files = (_string(each.get("url")) for each in loose_json.objects(item.get("attachments")))
        yield _located(entry, [(each, url) for each in pages], [(each, url) for each in files])


def _string(value: Any) -> str:
    return value.replace("\0", "").encode(errors="replace").decode() if type(value) is str else ""


def _as_html(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")


def _with_own_entities(text: str, root: int) -> str:
    own = dict(_ENTITY.findall(text, 0, root))
    if any(len(value) > _LONGEST_ENTITY for value in own.values()):
        raise Unread("the feed defines long XML entities, which are not expanded")
    text = text[root:]
    return re.sub(r"&(\w{1,32});", lambda found: own.get(found[1], found[0]), text) if own else text


def _from_xml(text: str, root: str, url: str) -> list[Entry]:
    entries = [_entry(each, url) for each in elements(text, ("item", "entry"))]
    if not entries and not re.search(rf"</(?:\w+:)?{root}\s*>|\A[^>]*/>", text):
        raise Unread("the feed is malformed")
    return entries


def _entry(item: Element, url: str) -> Entry:
    links = [*item.all("link"), *item.all("*:link")]
    pages = [each for each in links if each.get("rel").lower() in ("", "alternate")]
    pages.sort(key=lambda each: "html" not in (each.get("type") or "html"))
    files = [*item.all("enclosure"), *(each for each in links if each.get("rel") == "enclosure")]
    media = (item.all("*:group") or [item])[0]
    dates = (in_utc(item.text_of(name)) for name in (*_DATES, *_LATER_DATES))
    entry = Entry(
        url=url,
        title=_title(item.first("title", "*:title")),
        published_at=next(filter(None, dates), None),
        summary=_html(
            item.first("description", "summary", "*:summary")
            or media.first("*:description", "description")
        ),
        content=_html(item.first("*:encoded", "content", "*:full-text", "*:body", "fulltext")),
        id=item.get("rdf:about") or None,
    )
    addresses = [_address(each, url) for each in pages]
    if guid := item.first("guid", "id"):
        entry.id, (_, base) = guid.text, _address(guid, url)
        is_link = guid.get("ispermalink").lower() != "false"
        if guid.text.lower().startswith(("http://", "https://", "/")) and (is_link or not files):
            addresses.append((guid.text, base))
        if is_link:
            with suppress(ValueError):
                entry.id = urljoin(base, guid.text)
    addresses.append((item.get("rdf:about"), url))
    return _located(
        entry, addresses, [_address(each, url) for each in (*files, *media.all("*:content"))]
    )


def _address(link: Element, base: str) -> tuple[str, str]:
    for each in link.bases:
        base = resolve(each, base) or base
    return link.get("href") or link.get("url") or link.text, base


def _html(element: Element | None) -> str:
    if not element:
        return ""
    type_ = element.get("type").lower()
    if "xhtml" in type_ and "<![CDATA[" not in element.source and element.children:
        return re.sub(r"<(/?)\w+:", r"<\1", element.source)
    text = element.text
    if element.name in ("summary", "content") and "html" not in type_ and not _HAS_MARKUP(text):
        return _as_html(text if type_ else unescape(text))
    return text


def _title(element: Element | None) -> str:
    """RSS does not say whether a title is HTML, and "List<T>" or "a < b" is none."""
    if not element:
        return ""
    type_, text = element.get("type").lower(), element.text
    if "html" in type_ or (not type_ and _HAS_MARKUP(text)):
        return plain_text(_html(element))
    return squeeze(text if type_ else unescape(text))
