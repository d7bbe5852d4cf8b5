"""Sitemaps in every ordinary form, told apart by their bytes: XML, feeds or text, maybe gzipped."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree
from w3lib.encoding import html_to_unicode

from kodybot.web import encodings
from kodybot.web.robots import Rules
from kodybot.web.urls import resolve

MAX_BYTES = 50_000_000
MAX_ENTRIES = 50_000

_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=<)").match
_ENTRIES = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")


class BadSitemap(ValueError):
    """Says what is wrong, without quoting the file."""


@dataclass
class Sitemap:
    pages: dict[str, str | None] = field(default_factory=dict)
    """Each address, with its `lastmod` as written."""
    sitemaps: list[str] = field(default_factory=list)


def sitemaps_named(robots_txt: bytes, base: str) -> list[str]:
    """Sitemap lines belong to no group, so they are the same for every bot."""
    written = Rules.parse(robots_txt, "*", with_sitemaps=True).sitemaps
    return [url for each in written if (url := resolve(each, base))]


def parse_sitemap(data: bytes, url: str) -> Sitemap:
    try:
        data = encodings.unpack(data, MAX_BYTES)
    except encodings.BadEncoding as error:
        raise BadSitemap(str(error)) from None
    sitemap = Sitemap()
    start = _XML_START(data)
    entries = _from_xml(data[start.end() :]) if start else _from_text(data)
    for number, (tag, address, changed) in enumerate(entries, 1):
        if number > MAX_ENTRIES:
            raise BadSitemap(f"it has more than {MAX_ENTRIES:,} entries")
        if address and (target := resolve(address, url)):
            if tag == "sitemap":
                sitemap.sitemaps.append(target)
            else:
                sitemap.pages[target] = changed[:40] or None
    if not start and not sitemap.pages:
        raise BadSitemap("it is neither XML nor a list of addresses")
    return sitemap


def _from_text(data: bytes) -> Iterator[tuple[str, str, str]]:
    lines = io.StringIO(html_to_unicode(None, data)[1], newline=None)
    return (("url", line.strip(), "") for line in lines if line.lstrip().startswith("http"))


def _from_xml(data: bytes) -> Iterator[tuple[str, str, str]]:
    tags = [f"{{*}}{tag}" for tag in (*_ENTRIES, *_ROOTS)]
    is_sitemap = False
    try:
        for _, node in etree.iterparse(io.BytesIO(data), tag=tags, resolve_entities=False):
            tag = etree.QName(node).localname
            is_sitemap |= tag in _ROOTS
            # Only a child in the entry's own namespace counts: image:loc is not a page.
            namespace = node.tag.removesuffix(tag)
            if tag in _ENTRIES and (link := node.find(namespace + _ENTRIES[tag])) is not None:
                address = link.get("href") or link.text or ""
                yield tag, address.strip(), node.findtext(f"{namespace}lastmod", "").strip()
                node.clear()
    except etree.XMLSyntaxError as error:
        raise BadSitemap(f"it is not well-formed XML (line {error.lineno})") from None
    if not is_sitemap:
        raise BadSitemap("it is not a sitemap")
