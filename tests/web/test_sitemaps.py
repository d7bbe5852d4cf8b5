import gzip

import pytest

from kodybot.web.encodings import BadEncoding
from kodybot.web.sitemaps import BadSitemap, parse_sitemap

URL = "https://a.test/sitemap"
XML = (
    b'\n<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="i">'
    b"<url><i:image><i:loc>/i.png</i:loc></i:image><loc> https://a.test/p?a=1&amp;b=2 </loc></url></urlset>"
)
TEXT = b"\xef\xbb\xbfhttps://a.test/p?a=1&b=2\r\n\r\n"


@pytest.mark.parametrize(
    "data",
    [
        XML,
        TEXT,
        XML.decode().strip().encode("utf-16"),
        gzip.compress(XML, mtime=0),
        gzip.compress(TEXT, mtime=0),
        b"<rss><channel><link>/</link><item><link>/p?a=1&amp;b=2</link></item></channel></rss>",
        b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/p?a=1&amp;b=2"/></entry></feed>',
    ],
)
def test_every_ordinary_form(data):
    assert parse_sitemap(data, URL).pages == {"https://a.test/p?a=1&b=2": None}


def test_an_index_lists_sitemaps():
    index = b"<sitemapindex><sitemap><loc>/s.xml?from=1</loc></sitemap></sitemapindex>"
    assert parse_sitemap(index, URL).sitemaps == ["https://a.test/s.xml?from=1"]


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("https://a.test/secret")
    doctype = f'<!DOCTYPE u [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert (
        parse_sitemap(f"{doctype}<urlset><url><loc>&e;</loc></url></urlset>".encode(), URL).pages
        == {}
    )


@pytest.mark.parametrize(
    "data",
    [b"", b"Not found", b"<html><p>Hi</p></html>", XML[:-20], gzip.compress(XML, mtime=0)[:-20]],
)
def test_anything_else_is_refused(data):
    with pytest.raises((BadSitemap, BadEncoding)):
        parse_sitemap(data, URL)


@pytest.mark.parametrize(
    ("before", "entry", "after"),
    [
        ("", "<loc>/b?x=1&copy=2</loc>", "</urlset>"),
        ("", "<loc>/b?x=1&amp;copy=2</loc><image:title>A&nbsp;\x0b<br></image:title>", "</urlset>"),
        ("Warning: x in <b>a.php</b>", "<loc>/b?x=1&amp;copy=2</loc>", "</urlset>"),
        ("", "<loc>/b?x=1&amp;copy=2</loc>", "</urlset><script>x()</script>"),
        ("", "<loc>/b?x=1&amp;copy=2</loc>", "<url><loc>/cu"),
    ],
)
def test_untidy_xml_is_read_and_its_fault_is_told(before, entry, after):
    entries = "".join(f"<url>{each}</url>" for each in ("<loc>/a</loc>", entry, "<loc>/c</loc>"))
    sitemap = parse_sitemap(f"{before}<urlset>{entries}{after}".encode(), URL)
    assert list(sitemap.pages) == [f"https://a.test/{each}" for each in ("a", "b?x=1&copy=2", "c")]
    assert "well-formed" in sitemap.fault and parse_sitemap(XML, URL).fault is None
