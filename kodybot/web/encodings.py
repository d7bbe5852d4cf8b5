"""Content-Encoding, undone with a bound on the output."""

import brotli
from isal import isal_zlib

ACCEPTED = "gzip, br"

_GZIP, _ZLIB, _RAW = 31, 15, -15


class BadEncoding(ValueError):
    def __init__(self, reason: str = "it could not be unpacked") -> None:
        super().__init__(reason)


def decode(data: bytes, encoding: str, limit: int) -> tuple[bytes, bool]:
    """The content, or a start of it longer than `limit`; and whether the data held all of it."""
    encoding = encoding.strip().lower()
    try:
        if data and encoding in ("gzip", "x-gzip"):
            return _inflate(data, _GZIP, limit)
        if data and encoding == "deflate":
            return _inflate(data, _ZLIB if data[0] & 0xF == 8 else _RAW, limit)
        if data and encoding == "br":
            decoder = brotli.Decompressor()
            return decoder.process(data, output_buffer_limit=limit + 1), decoder.is_finished()
    except (isal_zlib.error, brotli.error):  # type: ignore[misc]
        raise BadEncoding from None
    # Servers also write such things as "none" and "UTF-8" here, and mean nothing by them.
    if data and any(name in encoding for name in ("gzip", "br", "zstd", "compress", "deflate")):
        raise BadEncoding
    return data, True


def unpack(data: bytes, limit: int) -> bytes:
    """A file's content, whether or not it was saved gzipped."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    content, complete = decode(data, "gzip", limit)
    if len(content) > limit or not complete:
        raise BadEncoding(f"it is cut short, or unpacks to over {limit // 1_000_000} MB")
    return content


def _inflate(data: bytes, window: int, limit: int) -> tuple[bytes, bool]:
    content = b""
    # A gzip stream may be several joined. The bound keeps the copying linear.
    for _ in range(100):
        decoder = isal_zlib.decompressobj(window)
        content += decoder.decompress(data, limit + 1 - len(content))
        data = decoder.unused_data
        if len(content) > limit or not data.startswith(b"\x1f\x8b"):
            return content, decoder.eof
    raise BadEncoding
