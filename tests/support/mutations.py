"""Our own parsers, a sound input for each, and ways to spoil that input."""

import gzip
import json
from contextlib import contextmanager
from email.message import Message
from functools import cache, cached_property

from kodybot.codai.article import take_indexed_page
from kodybot.codai.index import analyse
from kodybot.demo.server import Seen
from kodybot.demo.shopify import Store
from kodybot.errors import Unread
from kodybot.items.limits import within_limits
from kodybot.kody.advert import read_advert
from kodybot.parsing.document import Document
from kodybot.parsing.feeds import feed_entries, plain_text
from kodybot.parsing.markdown import take_markdown
from kodybot.parsing.shop_page import ShopPage
from kodybot.tasks.link_extractor import LinkExtractor
from kodybot.todas import offers, shopify, terms
from kodybot.todas.storefront import Storefront
from kodybot.todas.view import View
from kodybot.utils import charsets, loose_json
from kodybot.web import urls
from kodybot.web.canonical import page_key
from kodybot.web.challenges import is_challenge_page
from kodybot.web.directives import Directives
from kodybot.web.news_dates import in_utc
from kodybot.web.responses import canonical_link
from kodybot.web.retry_after import seconds_to_wait
from kodybot.web.robots import Rules
from kodybot.web.sitemaps import BadSitemap, parse_sitemap
from kodybot.web.tdmrep import Reservations
from spiders.kody.news.listing import page_entries
from spiders.todas.fact_check.extraction import facts_on
from spiders.todas.night_watch import merchant_feed

URL = "https://shop.example/products/havsmugg"

_SPOILERS = [
    *(f"<{tag}>" for tag in "p div b a td tr li h1 pre table select option template".split()),
    *(f"<{tag}>" for tag in "svg math frameset plaintext noscript main item url loc s".split()),
    *"< > </ </p> </div> <!-- --> <![CDATA[ ]]> <meta <? & &# &#0; &#xD800; &#x110000;".split(),
    *'" \' \\ \\ud800 \\u0000 { } [ ] [] {} : , null true NaN 1e999 -1 0 "" * $ % %00 / //'.split(),
    *"http:// https://[ @ . .. xn-- 0000-00-00 9999-12-31T23:59:59-23:59 0001-01-01".split(),
    *("\0", "\n", "\r", " ", "\t", "\xa0", "\ufeff", "İ", "ß", "٣", "²", "９", "😀", "\u0301", "a"),
    *("9" * 30, "9" * 5000, "1 ", "1,", "1.", "1 kr ", "$1", "1 kg ", "Frakt 49 kr. ", "A. "),
    '<a href="/x">x</a>',
    '<img src="/x" srcset="a 1w, b">',
    '<td colspan="99999999" rowspan="9999999">',
    '<ol start="99999999999999999999"><li>',
    '<span itemprop="price" itemscope>',
    '<base href="http://[">',
]


def spoil(data, chance, most):
    """A few changes. One may repeat a piece up to `most` bytes, which shows what is not linear."""
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(data))
        piece = chance.choice(_SPOILERS).encode()
        if chance.random() < 0.3:
            piece = data[at : at + chance.choice((1, 5, 40, 400))] or piece
        match chance.randrange(8):
            case 0:
                data = data[:at]
            case 1:
                data = data[:at] + data[at + chance.randint(1, 60) :]
            case 2:
                data = data[:at] + chance.randbytes(2) + data[at + 2 :]
            case 3 | 4:
                data = data[:at] + piece + data[at:]
            case 5:
                # In place of a quoted value, with or without its quotes.
                start = data.find(b'"', at) + 1
                end, quotes = data.find(b'"', start), chance.randrange(2)
                data = data[: max(0, start - quotes)] + piece + data[end + quotes :]
            case _:
                data = data[:at] + piece * (max(0, most - len(data)) // len(piece)) + data[at:]
    return data


@cache
def _served(path):
    headers = Message()
    headers["Host"] = "shop.example"
    body = Store().answer(Seen(0, "GET", path, headers)).body
    return body.encode() if isinstance(body, str) else body


def _pages():
    article = (
        b'<html lang="ro"><head><meta name="robots" content="max-snippet:20, unavailable_after: '
        b'2099-01-01"><meta property="article:published_time" content="2027-01-02T10:00:00Z">'
        b'<body><main><article><h1>Podul</h1><time datetime="2027-01-02">azi</time><p>Vikt: 1,2 kg.'
        b' Se deschide la ora <b>noua</b>, <a href="/stiri/2027/podul-se-deschide">vezi tot</a>.'
        b"<ol><li>unu<ul><li>doi</ul></ol><pre>x = 1</pre><table><tr><th>Pret<td>49,90 lei</table>"
    )
    return [article, *map(_served, ("/", "/products/havsmugg", "/policies/shipping-policy"))]


def _page(data):
    return Document(charsets.decode(data, "text/html", URL), URL)


def _storable(item):
    json.dumps(within_limits(item), default=vars, ensure_ascii=False, allow_nan=False).encode()


def _every_fact(facts):
    for name, value in vars(type(facts)).items():
        if isinstance(value, property | cached_property):
            getattr(facts, name)


def _indexed(data):
    page = _page(data)
    LinkExtractor().new_links(page)
    indexed = take_indexed_page(page, URL, 200, Directives.read("bot", [], page.meta))
    _storable(indexed)
    analyse(within_limits(indexed))


def _shop_page(data):
    page = ShopPage(URL, _page(data))
    _every_fact(page)
    _every_fact(Storefront(page))
    offers.in_structured_data(page)
    shopify.read_theme(page.document), terms.claims_in(page.lines, URL)
    is_challenge_page(data)
    _every_fact(View(page.document))


@contextmanager
def _as_unread(refusal):
    try:
        yield
    except refusal as error:
        raise Unread(str(error)) from None


def _feed(data):
    for entry in (feed_entries(data, URL) or ())[:50]:
        plain_text(entry.summary)


def _sitemap(data):
    with _as_unread(BadSitemap):
        parse_sitemap(gzip.compress(data, 1) if len(data) % 2 else data, URL)


def _product_feed(data):
    with _as_unread(merchant_feed.BadFeed):
        for item in merchant_feed.feed_items(data):
            list(merchant_feed.faults_in(item)), merchant_feed.as_variant(item, 0)


def _headers(data):
    value = data[:64_000].decode("latin-1")
    names = ("x-robots-tag", "link", "content-signal", "tdm-reservation")
    lines = [(name, value) for name in names]
    Directives.read("bot", lines), canonical_link(lines, URL)
    seconds_to_wait(value, 0, value), in_utc(value)


def _address(data):
    if url := urls.resolve(data.decode(errors="replace"), URL):
        urls.site_of(url), urls.redact(url), page_key(url)


_FEEDS = [
    b'<?xml version="1.0"?><rss><channel><item><title>A</title><link>/a</link><guid>1</guid>'
    b"<pubDate>Thu, 03 Dec 2026 10:00:00 GMT</pubDate><description>&lt;p&gt;B</description></item>"
    b"</channel></rss>",
    b'<feed xml:base="/x/"><entry><title type="html">A</title><link href="a"/><updated>2027-01-02'
    b'T10:00:00Z</updated><content type="xhtml"><div><p>B</p></div></content></entry></feed>',
    b'{"version": "https://jsonfeed.org/version/1", "items": [{"id": "1", "url": "/a", "title": "A",'
    b' "content_html": "<p>B", "date_published": "2027-01-02T10:00:00Z"}]}',
]
_SITEMAPS = [
    b'<?xml version="1.0"?><urlset><url><loc>https://shop.example/a?b=1&amp;c</loc><lastmod>'
    b"2027-01-02</lastmod></url><url><loc><![CDATA[https://shop.example/d]]></loc></url></urlset>",
    b"<sitemapindex><sitemap><loc>https://shop.example/1.xml</loc></sitemap></sitemapindex>",
    b"https://shop.example/a\nhttps://shop.example/b\n",
]
_HEADERS = [
    b"bot: noindex, max-snippet:20, unavailable_after: 25 Jun 2030 15:00:00 PST",
    b'<https://a.example/>; rel="canonical", </b>; rel=next',
    b"Thu, 03 Dec 2026 10:00:00 GMT",
    b"2027-01-02T10:00:00+02:00",
    b"120",
]
PARSERS = {
    "advert": (lambda data: _storable(read_advert(_page(data), URL, 200)), _pages),
    "index": (_indexed, _pages),
    "markdown": (lambda data: take_markdown(_page(data)), _pages),
    "shop page": (_shop_page, _pages),
    "facts": (lambda data: facts_on(_page(data)), _pages),
    "news page": (lambda data: page_entries(_page(data)), _pages),
    "feed": (_feed, lambda: _FEEDS),
    "sitemap": (_sitemap, lambda: _SITEMAPS),
    "product feed": (_product_feed, lambda: [_served("/feed.xml"), b"id\tprice\n1\t9.00 SEK\n"]),
    "product list": (
        lambda data: shopify.product_list(loose_json.parse(data)),
        lambda: [_served("/products.json")],
    ),
    "robots.txt": (
        lambda data: Rules.parse(data, "bot", True).allows(URL),
        lambda: [_served("/robots.txt") + b"\nCrawl-delay: 2\nContent-Signal: search=no"],
    ),
    "tdmrep.json": (
        lambda data: Reservations.parse(data).reserves(URL),
        lambda: [b'[{"location": "/*.html", "tdm-reservation": 1}]'],
    ),
    "headers": (_headers, lambda: _HEADERS),
    "address": (
        _address,
        lambda: [b"https://u:p@www.b\xc3\xa5t.se:443/a/../b?utm_source=x&token=1#f"],
    ),
}
"""Each name's parser, and what gives its sound inputs."""


def case(name, chance, most):
    return spoil(chance.choice(PARSERS[name][1]()), chance, most)
