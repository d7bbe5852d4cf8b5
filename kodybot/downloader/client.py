"""One HTTP exchange, within a policy's limits. No redirect, retry, cookie or proxy happens here."""

import asyncio
import errno
import os
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from scrapy.http import TextResponse
from yarl import URL

from kodybot.downloader import open_files
from kodybot.downloader.address_filter import AddressFilter
from kodybot.downloader.request import BotRequest
from kodybot.downloader.stats import DownloaderStats
from kodybot.errors import (
    BadCertificate,
    ConnectionRefused,
    DownloadFailed,
    NotConnected,
    OwnFailure,
    TlsFailed,
    Unread,
)
from kodybot.policy import MB, Policy, Role
from kodybot.web import encodings
from kodybot.web.responses import media_type

# Shorter than the five seconds that common servers allow, so that a request is rarely written to
# a connection that the server is closing. It could not be sent again without a new turn.
_KEEP_ALIVE = 4
_MAX_HEADER = 64 * 1024
# Enough of an error page to recognise a challenge.
_ERROR_BYTES, _ERROR_SECONDS = 20_000, 2
_OURS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EPERM, errno.EACCES)


class _Request(aiohttp.ClientRequest):
    written: Callable[[aiohttp.ClientRequest], None]
    certificate: bytes | None = None

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        if conn.transport and (tls := conn.transport.get_extra_info("ssl_object")):
            self.certificate = tls.getpeercert(binary_form=True)
        response = await super().send(conn)
        self.written(self)
        return response


class Client:
    def __init__(self, address_filter: AddressFilter, stats: DownloaderStats) -> None:
        self._stats, self._sockets = stats, address_filter.sockets
        self._under_way = 0
        self._keeping = _session(address_filter, keepalive_timeout=_KEEP_ALIVE)
        self._closing = _session(address_filter, force_close=True)

    async def exchange(
        self, request: BotRequest, headers: Mapping[str, str], written: Callable[[], None]
    ) -> TextResponse:
        certificate = None

        def on_written(outgoing: aiohttp.ClientRequest) -> None:
            self._stats.sent(outgoing, request.body)
            written()

        async def send_once(
            outgoing: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
        ) -> aiohttp.ClientResponse:
            nonlocal certificate
            assert isinstance(outgoing, _Request)
            outgoing.written = on_written
            try:
                return await send(outgoing)
            except (aiohttp.ClientError, OSError) as error:
                # Raised as our own type, or aiohttp would silently send the request again.
                raise _failure(error) from None
            finally:
                certificate = outgoing.certificate

        # An idle connection holds a file, so it is kept only while there are files to spare.
        has_room = len(self._sockets) + self._under_way < open_files.most_kept_alive()
        self._under_way += 1
        try:
            async with (self._keeping if has_room else self._closing).request(
                request.method,
                URL(request.url, encoded=True),
                headers=headers,
                data=request.body or None,
                allow_redirects=False,
                middlewares=(send_once,),
            ) as answer:
                try:
                    body = await _body(answer, request.policy)
                finally:
                    self._stats.received(answer)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise _failure(error) from None
        finally:
            self._under_way -= 1
        return TextResponse(
            request.url,
            answer.status,
            answer.raw_headers,
            body,
            request=request,
            certificate=certificate,
        )

    async def close(self) -> None:
        await self._keeping.close()
        await self._closing.close()


def _session(address_filter: AddressFilter, **keeping: Any) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            resolver=address_filter,
            socket_factory=address_filter.open_socket,
            use_dns_cache=False,
            limit=0,
            **keeping,
        ),
        request_class=_Request,
        # aiohttp would take half a gzip stream for a whole page.
        auto_decompress=False,
        headers={"Accept-Encoding": encodings.ACCEPTED},
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        max_line_size=_MAX_HEADER,
        max_field_size=_MAX_HEADER,
    )


async def _body(answer: aiohttp.ClientResponse, policy: Policy) -> bytes:
    type_ = media_type(answer.headers.get("Content-Type", ""))
    wanted = type_.startswith(policy.reads) if type_ else bool(policy.reads)
    if not wanted or answer.method == "HEAD" or 300 <= answer.status < 400:
        return b""
    if answer.status >= 400:
        with suppress(
            TimeoutError, DownloadFailed, aiohttp.ClientError, aiohttp.http.HttpProcessingError
        ):
            async with asyncio.timeout(_ERROR_SECONDS):
                return (await _read(answer, _ERROR_BYTES))[0]
        return b""
    # RFC 9309 lets a reader of robots.txt stop early, and the rules so far are better than none.
    may_stop_early = policy.role is Role.ROBOTS
    if may_stop_early or (answer.content_length or 0) <= policy.max_bytes:
        body, is_whole = await _read(answer, policy.max_bytes)
        if is_whole or may_stop_early:
            return body
    raise Unread(f"the answer is too large: over {policy.max_bytes / MB:g} MB", answer.status)


async def _read(answer: aiohttp.ClientResponse, limit: int) -> tuple[bytes, bool]:
    """The decompressed body, and whether that is all of it or only a start, past the limit."""
    chunks, size = [], 0
    while size <= limit and (chunk := await answer.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    encoding = ",".join(answer.headers.getall("Content-Encoding", ()))
    try:
        body, complete = encodings.decode(b"".join(chunks), encoding, limit)
    except encodings.BadEncoding:
        raise DownloadFailed("the answer could not be decompressed") from None
    too_long = max(size, len(body)) > limit
    if not (complete or too_long):
        raise DownloadFailed("the answer broke off")
    return body, not too_long


def _failure(error: BaseException) -> Unread:
    """In our own words: aiohttp's messages can quote what the server sent."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            detail = getattr(error.certificate_error, "verify_message", "")
            return BadCertificate(f"the TLS certificate was not accepted: {detail}".rstrip(".: "))
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return TlsFailed("the TLS handshake failed")
        case aiohttp.ClientConnectorError(errno=errno.ECONNREFUSED):
            return ConnectionRefused("the connection was refused")
        case aiohttp.ClientConnectorError(errno=int(number)) if number in _OURS:
            return OwnFailure(f"this machine could not open a connection: {os.strerror(number)}")
        case aiohttp.ClientConnectorError():
            return NotConnected("no connection could be made")
        case aiohttp.ClientPayloadError():
            return DownloadFailed("the answer broke off")
        case aiohttp.ClientConnectionError() | OSError():
            return DownloadFailed("the server closed the connection without answering")
    return DownloadFailed("the answer was not valid HTTP")
