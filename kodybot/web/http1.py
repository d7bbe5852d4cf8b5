"""HTTP/1.1 answers, read as Chromium reads them.

The HTTP libraries refuse a whole answer for one sloppy line, as a proxy must. A browser passes
over the line, and refuses only what leaves the answer's length or target in doubt.
"""

import re

MAX_HEAD = 256 * 1024

_STATUS_LINE = re.compile(rb"(?is).{0,4}?HTTP(?:/(\d)\.(\d))?[^ \r\n]* *(\d{0,9})[^\r\n]*").match
_END_OF_HEAD = re.compile(rb"\n\r?\n").search
_FOLD = re.compile(rb"\r?\n[ \t]++")
_HEADER = re.compile(rb"[\r\n]([\w!#$%&'*+.^`|~-]++)[ \t]*+:[ \t]*+([^\r\n]*+)").findall
_CHUNK_SIZE = re.compile(rb"([\da-fA-F]{1,32}) *(?:;.*)?", re.DOTALL).fullmatch
_LONGEST_CHUNK_LINE = 16 * 1024
_WITHOUT_BODY = (204, 205, 304)


class NotHttp(ValueError):
    """A browser would show an error."""


class Answer:
    """One answer, from its bytes in pieces of any size."""

    def __init__(self, method: str) -> None:
        self.status = 0
        """0 until the head has come."""
        self.headers: dict[bytes, list[bytes]] = {}
        """By the first spelling of each name."""
        self.length: int | None = None
        """Of the body, if it is stated."""
        self.body: list[bytes] = []
        self.size = 0
        """Of the body so far."""
        self.wire_size = 0
        self.is_whole = False
        self._method, self._buffer = method, b""
        self._values: dict[bytes, list[bytes]] = {}
        self._stays_open = self._is_chunked = self._ends_at_close = self._ends_chunk = False
        self._left = self._searched = 0

    def header(self, name: bytes) -> list[bytes]:
        return self._values.get(name, [])

    @property
    def leaves_connection_clean(self) -> bool:
        return self.is_whole and self._stays_open and not self._buffer

    def feed(self, data: bytes) -> None:
        """No data means that the server has closed the connection."""
        if not data:
            self.is_whole, self._stays_open = self.is_whole or self._ends_at_close, False
            return
        self.wire_size += len(data)
        if not self.status:
            self._buffer += data
            while not self.status:
                if not self._read_head():
                    return
            data, self._buffer = self._buffer, b""
        if self._is_chunked:
            self._read_chunks(self._buffer + data)
            return
        if self.length is not None and len(data) >= (left := self.length - self.size):
            data, self._buffer, self.is_whole = data[:left], data[left:], True
        self._add(data)

    def _add(self, data: bytes) -> None:
        self.body.append(data)
        self.size += len(data)

    def _read_head(self) -> bool:
        buffer = self._buffer
        if not (line := _STATUS_LINE(buffer)):
            if len(buffer) >= len(b"junkHTTP"):
                raise NotHttp
            return False
        end = _END_OF_HEAD(buffer, max(line.end(), self._searched), MAX_HEAD)
        if not end:
            if len(buffer) >= MAX_HEAD:
                raise NotHttp
            self._searched = len(buffer) - 2
            return False
        version = (int(line[1] or 1), int(line[2] or 0))
        status, lines = int(line[3] or 200), buffer[line.end() : end.start()]
        self._buffer, self._searched = buffer[end.end() :], 0
        if b"\0" in lines or not status:
            raise NotHttp
        if not 100 <= status < 200:
            self._take_head(status, version >= (1, 1), lines)
        return True

    def _take_head(self, status: int, is_http11: bool, lines: bytes) -> None:
        if b"\n " in lines or b"\n\t" in lines:
            lines = _FOLD.sub(b" ", lines)
        for name, value in _HEADER(lines):
            if not (values := self._values.setdefault(name.lower(), [])):
                self.headers[name] = values
            values.append(value.rstrip(b" \t"))
        connection = self._words(b"connection")
        self._stays_open = b"close" not in connection and (is_http11 or b"keep-alive" in connection)
        is_chunked = is_http11 and b"chunked" in self._words(b"transfer-encoding")
        lengths = set() if is_chunked else self._words(b"content-length")
        if len(lengths) > 1 or len(set(self.header(b"location"))) > 1:
            raise NotHttp
        if self._method == "HEAD" or status in _WITHOUT_BODY:
            self.length = 0
        elif is_chunked:
            self._is_chunked = True
        elif lengths and (length := lengths.pop()).isdigit() and len(length) < 19:
            self.length = int(length)
        else:
            self._ends_at_close = True
        self.status = status

    def _words(self, name: bytes) -> set[bytes]:
        lines = self.header(name)
        return {word.strip() for line in lines for word in line.lower().split(b",")} - {b""}

    def _read_chunks(self, buffer: bytes) -> None:
        at, parts = 0, []
        while at < len(buffer) and not self.is_whole:
            if self._left:
                parts.append(part := buffer[at : at + self._left])
                at, self._left = at + len(part), self._left - len(part)
                continue
            if (end := buffer.find(b"\n", at, at + _LONGEST_CHUNK_LINE)) < 0:
                if len(buffer) - at >= _LONGEST_CHUNK_LINE:
                    raise NotHttp
                break
            line, at = buffer[at:end].removesuffix(b"\r"), end + 1
            if self._ends_at_close:
                # The last chunk has come, and only trailers are left.
                self.is_whole = not line
            elif self._ends_chunk and not line:
                self._ends_chunk = False
            elif self._ends_chunk or not (size := _CHUNK_SIZE(line)):
                raise NotHttp
            else:
                self._left = int(size[1], 16)
                self._ends_chunk, self._ends_at_close = bool(self._left), not self._left
        self._buffer = buffer[at:]
        self._add(b"".join(parts))
