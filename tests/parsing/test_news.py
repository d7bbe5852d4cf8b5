from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.errors import Unread
from kodybot.parsing.document import Document
from kodybot.parsing.news import feed_entries, is_feed, page_entries, plain_text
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
    assert is_feed(body.encode(encoding))
    [entry] = feed_entries(body.encode(encoding), URL, "text/xml")
    assert (entry.url, entry.title, entry.id) == (f"{URL}a", "Blå < grøn", f"{URL}7")
    assert (entry.published_at, plain_text(entry.summary)) == ("2026-03-17T08:30:00+00:00", "Kort")


def test_an_empty_feed_is_no_fault_and_long_entities_are_refused():
    assert feed_entries(b"<rss><channel/></rss>", URL, "") == []
    with pytest.raises(Unread, match="entities"):
        feed_entries(b'<!DOCTYPE rss [<!ENTITY a "%s">]><rss>&a;</rss>' % (b"x" * 999), URL, "")


@pytest.mark.parametrize(
    "listing",
    [
        '<article><a href="/tag/x">x</a><h2><a href="a">Ny lov</a></h2></article>',
        '<article><h2>Ny lov</h2><a href="a">Læs mere</a></article>',
        '<a href="a"><h3>Ny lov</h3><p>Kort</p></a>',
        '<ul><li><a href="a">Ny lov</a> 17. marts</li></ul>',
    ],
)
def test_a_news_page_gives_its_headlines_and_not_its_menus(listing):
    around = '<nav><li><a href="/om">Om os og vores avis</a></nav><a href="?page=2">Se flere af vores nyheder</a>'
    entries = page_entries(Document(around + listing, URL))
    assert [(entry.url, entry.title) for entry in entries] == [(f"{URL}a", "Ny lov")]
