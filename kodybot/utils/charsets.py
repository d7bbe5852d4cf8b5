"""Bytes as text, the way a browser decodes them."""

from codecs import BOM_UTF8

from frostwork.encoding import detect_encoding
from w3lib.encoding import html_to_unicode, http_content_type_encoding

_PRESCAN = 1024


def decode(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    return html_to_unicode(content_type, _safe(data), url=url)[1]


def as_utf8(data: bytes, content_type: str | None = None, url: str | None = None) -> bytes:
    """For a parser that itself replaces what is not valid UTF-8. Most pages need no decoding."""
    if detect_encoding(_safe(data), http_content_type_encoding(content_type), url=url) == "UTF-8":
        return data.removeprefix(BOM_UTF8)
    return decode(data, content_type, url).encode()


def _safe(data: bytes) -> bytes:
    """frostwork 0.2.2 panics if the data, or its first 1,024 bytes, end in "<meta"."""
    if data[-5:].lower() == b"<meta":
        data += b" "
    if data[_PRESCAN - 5 : _PRESCAN].lower() == b"<meta":
        data = data[: _PRESCAN - 5] + b" " + data[_PRESCAN - 5 :]
    return data
