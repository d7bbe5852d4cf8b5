"""One HTTP exchange, within a policy's limits. No redirect, retry, cookie or proxy happens here."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress

from scrapy.http import TextResponse

from kodybot.downloader.address_filter import AddressFilter
from kodybot.downloader.connections import KEEP_ALIVE, Connection, Connections
from kodybot.downloader.rate_limiter import Lease
from kodybot.downloader.request import BotRequest, BotResponse
from kodybot.downloader.stats import DownloaderStats
from kodybot.errors import DownloadFailed, NotSent, Unread
from kodybot.policy import MB, Policy, Role
from kodybot.web import encodings
from kodybot.web.http1 import Answer, NotHttp
from kodybot.web.responses import media_type

# Enough of an error page to recognise a challenge.
_ERROR_BYTES, _ERROR_SECONDS = 20_000, 2
_IS_HEADER = re.compile(r"[!-9;-~]+: [^\0\r\n]*").fullmatch
_IDLE_LIMIT = re.compile(rb"timeout=(\d{1,5})").search


class Client:
    def __init__(self, address_filter: AddressFilter, stats: DownloaderStats) -> None:
        self.connections, self._stats = Connections(address_filter), stats

    async def exchange(
        self, request: BotRequest, headers: Mapping[str, str], lease: Lease
    ) -> TextResponse:
        message, answer = _message(request, headers), Answer(request.method)
        connection = await self.connections.take(request.url)
        try:
            certificate = connection.certificate
            connection.send(message, within=await lease.time_left())
            self._stats.sent(request.method, len(message))
            lease.written()
            while not answer.status:
                await _receive(connection, answer)
            body = await _body(connection, answer, request.policy)
        finally:
            if answer.status:
                self._stats.received(answer)
            may_keep = answer.leaves_connection_clean and self.connections.has_room
            connection.keep(_idle_seconds(answer) if may_keep else 0)
        response = BotResponse(
            request.url, answer.status, None, body, request=request, certificate=certificate
        )
        # They are in Scrapy's form already, and its checks cost more than the parsing.
        dict.update(response.headers, answer.headers)
        return response

    async def close(self) -> None:
        self.connections.close()


def _message(request: BotRequest, headers: Mapping[str, str]) -> bytes:
    _, _, authority, target = request.url.split("/", 3)
    fields = {"Host": authority, "Accept": "*/*", "Accept-Encoding": encodings.ACCEPTED}
    if request.method == "POST":
        fields["Content-Length"] = str(len(request.body))
    lines = {name.lower(): f"{name}: {value}" for name, value in {**fields, **headers}.items()}
    if not all(map(_IS_HEADER, lines.values())):
        raise NotSent("one of its headers has a character that HTTP does not allow")
    head = "\r\n".join((f"{request.method} /{target} HTTP/1.1", *lines.values(), "\r\n"))
    return head.encode(errors="replace") + request.body


def _idle_seconds(answer: Answer) -> float:
    stated = _IDLE_LIMIT(b",".join(answer.header(b"keep-alive")))
    return min(KEEP_ALIVE, int(stated[1]) - 0.5) if stated else KEEP_ALIVE


async def _receive(connection: Connection, answer: Answer) -> None:
    try:
        answer.feed(data := await connection.receive())
    except NotHttp:
        raise DownloadFailed("the answer was not valid HTTP") from None
    except OSError:
        data = b""
    if not data and not answer.status:
        raise DownloadFailed("the server closed the connection without answering")
    if not data and not answer.is_whole:
        raise DownloadFailed("the answer broke off")


async def _body(connection: Connection, answer: Answer, policy: Policy) -> bytes:
    type_ = media_type(b"".join(answer.header(b"content-type")[-1:]).decode("latin-1"))
    wanted = type_.startswith(policy.reads) if type_ else bool(policy.reads)
    if not wanted or 300 <= answer.status < 400:
        return b""
    if answer.status >= 400:
        with suppress(TimeoutError, DownloadFailed):
            async with asyncio.timeout(_ERROR_SECONDS):
                return (await _read(connection, answer, _ERROR_BYTES))[0]
        return b""
    # RFC 9309 lets a reader of robots.txt stop early, and the rules so far are better than none.
    may_stop_early = policy.role is Role.ROBOTS
    if may_stop_early or (answer.length or 0) <= policy.max_bytes:
        body, is_whole = await _read(connection, answer, policy.max_bytes)
        if is_whole or may_stop_early:
            return body
    raise Unread(f"the answer is too large: over {policy.max_bytes / MB:g} MB", answer.status)


async def _read(connection: Connection, answer: Answer, limit: int) -> tuple[bytes, bool]:
    """The decompressed body, and whether that is all of it or only a start, past the limit."""
    while answer.size <= limit and not answer.is_whole:
        await _receive(connection, answer)
    encoding = b",".join(answer.header(b"content-encoding")).decode("latin-1")
    try:
        body, complete = encodings.decode(b"".join(answer.body), encoding, limit)
    except encodings.BadEncoding:
        raise DownloadFailed("the answer could not be decompressed") from None
    too_long = max(answer.size, len(body)) > limit
    if not (complete or too_long):
        raise DownloadFailed("the answer broke off")
    return body, not too_long
