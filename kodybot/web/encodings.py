"""Content-Encoding and packed files, undone with a bound on the output."""

import io
import re
import sys
import zlib
from contextlib import suppress

import brotli
from isal import isal_zlib

from kodybot.utils.phrases import phrase
from kodybot.utils.watchdog import allow_for

ACCEPTED = "gzip, br"

_GZIP, _ZLIB, _RAW = 31, 15, -15
_MOST_COPIED, _MOST_LAYERS = 5_000_000_000, 5
_GZIP_HEADER = re.compile(rb"\x1f\x8b\x08(?:\0.{6}|\x08.{6}[^\0]*\0)", re.DOTALL).match


class BadEncoding(ValueError):
    def __init__(self, reason: str = phrase("it could not be unpacked")) -> None:
        super().__init__(reason)


class TooLarge(ValueError):
    """It is past our limit, which says nothing against the file."""


def decode(data: bytes, encoding: str, limit: int) -> tuple[bytes, bool]:
    """The content, or a start of it longer than `limit`; and whether the data held all of it."""
    if len(names := encoding.lower().split(",")) > _MOST_LAYERS:
        raise BadEncoding
    complete = True
    for name in reversed(names):
        if data and complete:
            data, complete = _undo(data, name.strip(), limit)
    return data, complete


def _undo(data: bytes, encoding: str, limit: int) -> tuple[bytes, bool]:
    try:
        if encoding in ("gzip", "x-gzip"):
            return _gunzip(data, limit)
        if encoding == "deflate":
            return _inflate(data, _ZLIB if data[0] & 0xF == 8 else _RAW, limit)
        if encoding == "br":
            decoder = brotli.Decompressor()
            return decoder.process(data, output_buffer_limit=limit + 1), decoder.is_finished()
    except (isal_zlib.error, brotli.error):  # type: ignore[misc]
        raise BadEncoding from None
    if encoding == "zstd":
        return _unzstd(data, limit)
    # Servers also write such things as "none" and "UTF-8" here, and mean nothing by them.
    if any(name in encoding for name in ("gzip", "compress", "deflate")):
        raise BadEncoding
    return data, True


def _gunzip(data: bytes, limit: int) -> tuple[bytes, bool]:
    with suppress(isal_zlib.error):  # type: ignore[arg-type]
        if (result := _inflate(data, _GZIP, limit))[1] or len(result[0]) > limit:
            return result
    # Browsers do not ask for the checksum that follows a whole stream.
    if not (header := _GZIP_HEADER(data)):
        raise BadEncoding
    content, complete = _inflate(data[header.end() :], _RAW, limit)
    return content, complete and b"\x1f\x8b\x08" not in data[header.end() :]


def _unzstd(data: bytes, limit: int) -> tuple[bytes, bool]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        return zstd.ZstdFile(io.BytesIO(data)).read(limit + 1), True
    except (zstd.ZstdError, EOFError):
        raise BadEncoding from None


def unpack(data: bytes, limit: int) -> bytes:
    """A file's content, whether it was saved plain or with gzip, bzip2 or zip."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data, complete = _inflate(data, _GZIP, limit)
            if not complete and len(data) <= limit:
                raise EOFError
        elif data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
            import bz2

            data = bz2.BZ2File(io.BytesIO(data)).read(limit + 1)
        elif data.startswith(b"PK\x03\x04"):
            data = _unzip(data, limit)
    except (EOFError, OSError, isal_zlib.error):  # type: ignore[misc]
        raise BadEncoding("it is cut short or damaged, and could not be unpacked") from None
    if len(data) > limit:
        raise TooLarge(f"it is too large: it unpacks to over {limit // 1_000_000} MB")
    allow_for(len(data))
    return data


def _unzip(data: bytes, limit: int) -> bytes:
    import zipfile

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        # macOS adds hidden files of its own.
        files = [
            each for each in archive.infolist() if each.filename.rpartition("/")[2][:1] not in "."
        ]
        if len(files) == 1 and files[0].compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return archive.open(files[0]).read(limit + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError):
        raise BadEncoding("it is a zip file that is damaged, or needs a password") from None
    if len(files) != 1:
        raise BadEncoding(f"it is a zip file with {len(files)} files in it, not one")
    # Python unpacks the other methods with no bound on memory.
    raise BadEncoding("it is a zip file that is not packed with the usual method, Deflate")


def _inflate(data: bytes, window: int, limit: int) -> tuple[bytes, bool]:
    parts, size, copied = [], 0, 0
    # A gzip stream may be many joined, and each copies all that follows it.
    while (copied := copied + len(data)) < _MOST_COPIED:
        decoder = isal_zlib.decompressobj(window)
        parts.append(decoder.decompress(data, limit + 1 - size))
        size, data = size + len(parts[-1]), decoder.unused_data
        if size > limit or not data.startswith(b"\x1f\x8b"):
            return b"".join(parts), decoder.eof
    raise BadEncoding
