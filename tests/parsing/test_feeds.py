import gzip
import json
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.errors import Unread
from kodybot.parsing.feeds import feed_entries, plain_text, text_lines
from kodybot.web.news_dates import in_utc

URL = "https://avis.test/nyheder/"


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("2026/3/17 09:30:00", "2026-03-17T09:30:00"),
        ("Fri, 17 Jul 2026 09:30:00 CEST", "2026-07-17T07:30:00"),
        ("Tue, 17 Mar 26 23:30 EST", "2026-03-18T04:30:00"),
        ("tir, 17 okt 2026 09:30:00 +02:00", "2026-10-17T07:30:00"),
        ("Tue, 17 Mar 2026 09:30:00 GMT+1", "2026-03-17T08:30:00"),
        ("2026-03-17T09:30:00.123Z", "2026-03-17T09:30:00"),
        ("Tue Mar 17 09:30:00 CET 2026", "2026-03-17T08:30:00"),
        ("17. maj 2026", "2026-05-17T00:00:00"),
        ("March 17, 2026 9:30 PM", "2026-03-17T21:30:00"),
        *((text, None) for text in ("2026", "2026-03", "3/4/2026", "2026-02-30", "i går", "")),
        ("Tue, 17 Mar 2026 09:30:00 IST", None),
        ("0001-01-01T00:00:00+01:00", None),
    ],
)
def test_a_date_is_right_or_absent(stated, expected):
    assert in_utc(stated) == (expected and f"{expected}+00:00")


@given(st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56))
def test_both_standard_forms_keep_the_moment(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    expected = moment.astimezone(UTC).isoformat()
    assert in_utc(format_datetime(moment)) == in_utc(moment.isoformat()) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "iso-8859-1", "utf-16"])
def test_atom_is_read_in_its_declared_encoding(encoding):
    body = f"""<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?><!-- <b> -->
    <feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Blå &lt; grøn</title><id>7</id>
    <link rel="enclosure" href="a.mp3"/><link href="a"/><updated>2026-03-17T09:30:00+01:00</updated>
    <summary type="html">&lt;p&gt;Kort&lt;script&gt;x&lt;/script&gt;</summary></entry></feed>"""
    [entry] = feed_entries(body.encode(encoding), URL, "text/xml")
    assert (entry.url, entry.title, entry.id) == (f"{URL}a", "Blå < grøn", f"{URL}7")
    assert (entry.published_at, plain_text(entry.summary)) == ("2026-03-17T08:30:00+00:00", "Kort")


def test_an_empty_feed_is_no_fault_and_long_entities_are_refused():
    assert feed_entries(b"<rss><channel/></rss>", URL, "") == []
    with pytest.raises(Unread, match="entities"):
        feed_entries(b'<!DOCTYPE rss [<!ENTITY a "%s">]><rss>&a;</rss>' % (b"x" * 999), URL, "")


def rss(item):
    last = "<item><title>Sidste</title><link>/z</link></item>"
    return f"<rss><channel><link>/</link><item>{item}</item>{last}</channel></rss>".encode()


@pytest.mark.parametrize(
    ("item", "path", "title"),
    [
        ("<title>T</title><link>/a?x=1&copy=2&reg=3</link>", "/a?x=1&copy=2&reg=3", "T"),
        ("<title>T</title><link><![CDATA[ /a?x=1&amp;y=2\n]]></link>", "/a?x=1&y=2", "T"),
        ("<title>D&D &ecirc;&nbsp;&bogus;</title><link>/a</link>", "/a", "D&D ê &bogus;"),
        ("<title>a\x08b&#27;c &#150; &#x1F600;</title><link>/a</link>", "/a", "abc – 😀"),
        ("<title>1 < 2, List&lt;T&gt;</title><link>/a</link>", "/a", "1 < 2, List<T>"),
        ("<title>AT&amp;amp;T</title><link>/a</link>", "/a", "AT&T"),
        ("<title><![CDATA[<b>Ny</b> lov]]></title><link>/a</link>", "/a", "Ny lov"),
        ("<description>a<br>b<p>c</description><TITLE>T</title><link>/a</link>", "/a", "T"),
        (
            "<description><![CDATA[</item>]]></description><title>T</title><link>/a</link>",
            "/a",
            "T",
        ),
        (
            "<image><title>I</title><link>/i</link></image><title>T</title><link>/a</link>",
            "/a",
            "T",
        ),
        ("<media:title>M</media:title><title>T</title><link>/a</link>", "/a", "T"),
        ("<title>T</title><link>/a</link><y:related><link>/r</link></y:related>", "/a", "T"),
        ('<title>T</title><atom:link rel="related" href="/r"/><link>/a</link>', "/a", "T"),
        ('<title>T</title><link href="/a"/><link rel="enclosure">/i.jpg</link>', "/a", "T"),
        ('<title>T</title><link type="text/xml" href="/x"/><link href="/a"/>', "/a", "T"),
        ('<title>T</title><link xml:base="/2026/" href="a"/>', "/2026/a", "T"),
        ("<title>T</title><link/><guid>https://avis.test/a</guid>", "/a", "T"),
        ('<enclosure url="/e.mp3"><title>T</title><link>/a</link>', "/a", "T"),
        ("<title>T</title><link>www.avis.test/a</link>", "/a", "T"),
        ("<title>T</title><link>/a</link><item>", "/a", "T"),
    ],
)
def test_an_untidy_entry_is_read_and_costs_no_other(item, path, title):
    found = [(each.url.replace("www.", ""), each.title) for each in feed_entries(rss(item), URL)]
    assert found == [(f"https://avis.test{path}", title), ("https://avis.test/z", "Sidste")]


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_escaped_text_comes_back_as_it_was(title):
    assert feed_entries(rss(f'<title type="text">{escape(title)}</title>'), URL)[0].title == title


@pytest.mark.parametrize(
    "before", ["\n\n", "<br />\n<b>Warning</b>: x in <b>/a.php</b><br />\n", "Deprecated: x\n"]
)
def test_what_a_server_prints_around_a_feed_is_passed_over(before):
    xml = b'<?xml version="1.0" encoding="iso-8859-2"?>' + rss("<title>@</title><link>/a</link>")
    as_json = {"version": "https://jsonfeed.org/version/1", "items": [{"title": "ą"}]}
    for feed in (xml.replace(b"@", b"\xb1") + b"<p>0.1 s", json.dumps(as_json).encode()):
        assert feed_entries(before.encode() + feed, URL)[0].title == "ą"


@pytest.mark.parametrize(
    "body", [b"", b"{}", b"<html><textarea><rss></rss>", b"<!-- <rdf:RDF> --><p>Nyt", b"<urlset/>"]
)
def test_other_things_are_no_feed(body):
    assert feed_entries(body, URL) is None


def test_a_feed_may_be_a_packed_file():
    assert feed_entries(gzip.compress(rss("")), URL) == feed_entries(rss(""), URL) != []


def test_an_entry_that_is_cut_off_is_left_out():
    assert [each.title for each in feed_entries(rss("<title>T</title>")[:-35], URL)] == ["T"]


def test_a_json_feed_is_read_like_rss():
    items = [
        {"id": 1, "url": "a", "title": "A & B", "date_published": "2026-03-17T09:30:00+01:00"},
        {"id": "https://avis.test/b", "content_text": "1 < 2\nTo", "summary": "<Kort>"},
        {"id": "3", "title": "Lyd", "attachments": [{"url": "/c.mp3"}], "content_html": None},
        7,
    ]
    body = json.dumps({"items": items, "version": "https://jsonfeed.org/version/1.1"})
    a, b, c = feed_entries(body.replace("/", r"\/").encode("utf-8-sig"), URL)
    assert (a.url, a.id, a.title) == (f"{URL}a", "1", "A & B")
    assert a.published_at == "2026-03-17T08:30:00+00:00"
    assert (text_lines(b.content), plain_text(b.summary)) == (["1 < 2", "To"], "<Kort>")
    assert (b.url, c.url, c.has_page) == ("https://avis.test/b", "https://avis.test/c.mp3", False)
    with pytest.raises(Unread, match="malformed"):
        feed_entries(b'{"version": "https://jsonfeed.org/version/1", "items": [', URL)
