"""Bytes as text, the way a browser decodes them."""

from w3lib.encoding import html_to_unicode

_PRESCAN = 1024


def decode(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    # frostwork 0.2.2, under w3lib, panics if the data, or its first 1,024 bytes, end in "<meta".
    if data[-5:].lower() == b"<meta":
        data += b" "
    if data[_PRESCAN - 5 : _PRESCAN].lower() == b"<meta":
        data = data[: _PRESCAN - 5] + b" " + data[_PRESCAN - 5 :]
    return html_to_unicode(content_type, data, url=url)[1]
