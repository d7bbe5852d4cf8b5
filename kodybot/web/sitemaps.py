"""Sitemaps in every ordinary form, told apart by their bytes: XML, feeds or text, maybe packed."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from kodybot.utils import charsets
from kodybot.utils.loose_xml import elements
from kodybot.utils.phrases import phrase
from kodybot.web import encodings
from kodybot.web.robots import Rules
from kodybot.web.urls import resolve

MAX_BYTES = 50_000_000
MAX_ENTRIES = 50_000

_ENTRIES = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")
_HAS_ROOT = re.compile(rf"<(?:\w+:)?(?:{'|'.join(_ROOTS)})[\s>]").search
_BLANK_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*")

Entries = Iterator[tuple[str, str, str]]
"""Each one's element, address and `lastmod`."""


class BadSitemap(ValueError):
    """Says what is wrong, without quoting the file."""


@dataclass
class Sitemap:
    pages: dict[str, str | None] = field(default_factory=dict)
    """Each address, with its `lastmod` as written."""
    sitemaps: list[str] = field(default_factory=list)
    fault: str | None = None
    """Why a search engine may reject it, though these entries could be read."""


def sitemaps_named(robots_txt: bytes, base: str) -> list[str]:
    """Sitemap lines belong to no group, so they are the same for every bot."""
    written = Rules.parse(robots_txt, "*", with_sitemaps=True).sitemaps
    return [url for each in written if (url := resolve(each, base))]


def parse_sitemap(data: bytes, url: str) -> Sitemap:
    """Raises `BadSitemap`, or `BadEncoding` if it cannot be unpacked."""
    data = encodings.unpack(data, MAX_BYTES)
    start = charsets.decode(data[:50_000])
    if not (start.lstrip().startswith("<") or _HAS_ROOT(start)):
        if not (sitemap := _collect(_from_text(data), url)).pages:
            raise BadSitemap(phrase("it is neither XML nor a list of addresses"))
        return sitemap
    try:
        return _collect(_from_xml(_BLANK_START.sub(b"", data, 1)), url)
    except etree.XMLSyntaxError as error:
        fault = phrase(f"it is not well-formed XML (line {error.lineno})")
    sitemap = _collect(_from_loose_xml(data), url)
    if not (sitemap.pages or sitemap.sitemaps):
        raise BadSitemap(fault)
    sitemap.fault = fault
    return sitemap


def _collect(entries: Entries, url: str) -> Sitemap:
    sitemap = Sitemap()
    for number, (tag, address, changed) in enumerate(entries, 1):
        if number > MAX_ENTRIES:
            raise BadSitemap(phrase(f"it has more than {MAX_ENTRIES:,} entries"))
        if address and (target := resolve(address, url)):
            if tag == "sitemap":
                sitemap.sitemaps.append(target)
            else:
                sitemap.pages[target] = changed[:40] or None
    return sitemap


def _from_text(data: bytes) -> Entries:
    lines = io.StringIO(charsets.decode(data), newline=None)
    return (("url", line.strip(), "") for line in lines if line.lstrip().startswith("http"))


def _from_loose_xml(data: bytes) -> Entries:
    for entry in elements(charsets.decode(data), _ENTRIES):
        tag = entry.name.rpartition(":")[2]
        links = (each for each in entry.all(_ENTRIES[tag]) if each.get("rel") in ("", "alternate"))
        if link := next(links, None):
            yield tag, link.get("href") or link.text, entry.text_of("lastmod")


def _from_xml(data: bytes) -> Entries:
    tags = [f"{{*}}{tag}" for tag in (*_ENTRIES, *_ROOTS)]
    is_sitemap = False
    for _, node in etree.iterparse(io.BytesIO(data), tag=tags, resolve_entities=False):
        tag = etree.QName(node).localname
        is_sitemap |= tag in _ROOTS
        # Only a child in the entry's own namespace counts: image:loc is not a page.
        namespace = node.tag.removesuffix(tag)
        for link in node.iterchildren(namespace + _ENTRIES[tag]) if tag in _ENTRIES else ():
            if link.get("rel", "alternate") == "alternate":
                address = link.get("href") or link.text or ""
                yield tag, address.strip(), node.findtext(f"{namespace}lastmod", "").strip()
                node.clear()
                break
    if not is_sitemap:
        raise BadSitemap(phrase("it is not a sitemap"))
