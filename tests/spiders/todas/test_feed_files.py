import bz2
import gzip
import io
import zipfile

import pytest

from kodybot.web.encodings import BadEncoding, TooLarge, unpack
from spiders.todas.night_watch.merchant_feed import feed_items

ITEMS = [{"id": "1", "title": '"Blå mössa för vintern'}, {"id": "2", "title": "Grön tröja"}]
TABLE = "id\ttitle\r\n" + "".join(f"{item['id']}\t{item['title']}\r\n" for item in ITEMS)
XML = '<?xml version="1.0" encoding="{}"?><rss><channel>%s</channel></rss>' % "".join(  # noqa: UP031
    f"<item><id>{item['id']}</id><title>{item['title']}</title></item>" for item in ITEMS
)


def zipped(data, names=("feed/", "feed/a.xml", "__MACOSX/feed/._a.xml")):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return file.getvalue()


def in_parts(pack):
    return lambda data: b"".join(pack(data[at : at + 1]) for at in range(len(data)))


PACKINGS = [gzip.compress, bz2.compress, zipped]


@pytest.mark.parametrize("pack", [bytes, *PACKINGS, *map(in_parts, PACKINGS[:2])])
def test_every_packing_encoding_and_delimiter_that_google_takes(pack):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16le", "utf-16be", "iso-8859-1"):
        tables = (TABLE.replace("\t", each) for each in "\t|~")
        for text in (XML.format(encoding.removesuffix("-sig")), *tables):
            assert list(feed_items(pack(text.encode(encoding)))) == ITEMS, (encoding, text)


@pytest.mark.parametrize("pack", PACKINGS)
def test_a_packed_file_is_whole_and_within_the_limit_or_unread(pack):
    with pytest.raises(TooLarge):
        unpack(pack(bytes(100_000)), 99_999)
    with pytest.raises(BadEncoding):
        unpack(pack(TABLE.encode())[:-9], 99_999)


def test_an_empty_row_is_no_product():
    assert list(feed_items(f"{TABLE}  \r\n\t\r\n".encode())) == ITEMS


def test_a_zip_file_holds_one_feed():
    with pytest.raises(BadEncoding, match="2 files"):
        unpack(zipped(b"x", ("a.xml", "b.xml")), 99)
