"""Connections that the address filter allows, kept open between requests."""

import asyncio
import errno
import os
import socket
import ssl
from functools import cached_property

from aiohappyeyeballs import start_connection

from kodybot.downloader import open_files
from kodybot.downloader.address_filter import AddressFilter
from kodybot.errors import (
    BadCertificate,
    ConnectionRefused,
    NotConnected,
    OwnFailure,
    TlsFailed,
    UnknownIssuer,
    Unread,
)
from kodybot.utils.phrases import phrase
from kodybot.web.urls import host_of, origin_of

# Shorter than the five seconds that common servers allow, so that a request is rarely written to
# a connection that the server is closing. It could not be sent again without a new turn.
KEEP_ALIVE = 4
_OURS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EPERM, errno.EACCES)
_NO_ISSUER = (2, 20, 21)
_NEXT_ADDRESS_AFTER = 0.25
# Python's own, and the older ones that browsers still offer.
_CIPHERS = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:RSA+AES:!aNULL:!aDSS:!AESCCM"
_OP_LEGACY_SERVER_CONNECT = 0x4
_GIVE_UP_AFTER = getattr(socket, "TCP_USER_TIMEOUT", None)


class Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, origin: str, idle: dict[str, list["Connection"]]) -> None:
        self.origin, self._idle = origin, idle
        self._received: list[bytes] = []
        self._waiter: asyncio.Future[None] | None = None
        self._expiry: asyncio.TimerHandle | None = None
        self._error: Exception | None = None
        self._is_closed = False

    @cached_property
    def certificate(self) -> bytes | None:
        tls = self.transport.get_extra_info("ssl_object")
        return tls.getpeercert(binary_form=True) if tls else None

    def send(self, message: bytes, within: float) -> None:
        """If the network is cut, the kernel would go on trying, and deliver it out of turn."""
        if _GIVE_UP_AFTER and not self.transport.is_closing():
            own = self.transport.get_extra_info("socket")
            own.setsockopt(socket.IPPROTO_TCP, _GIVE_UP_AFTER, int(within * 1000))
        self.transport.write(message)

    async def receive(self) -> bytes:
        """Nothing once the server has closed it. Raises `OSError` if it broke."""
        if not (self._received or self._is_closed):
            self._waiter = asyncio.get_running_loop().create_future()
            await self._waiter
        if not self._received and self._error:
            raise ConnectionError
        data, self._received = b"".join(self._received), []
        return data

    def keep(self, seconds: float) -> None:
        if self._is_closed or self._received or seconds <= 0:
            self.close()
        else:
            self._idle.setdefault(self.origin, []).append(self)
            self._expiry = asyncio.get_running_loop().call_later(seconds, self.close)

    def take(self) -> None:
        if self._expiry:
            self._expiry.cancel()
            self._expiry = None
            self._idle[self.origin].remove(self)
            if not self._idle[self.origin]:
                del self._idle[self.origin]

    def close(self) -> None:
        self.take()
        self._is_closed = True
        self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        if self._expiry:
            # Nothing was asked, so this would be taken for the next answer.
            self.close()
        self._received.append(data)
        self._wake()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        self.take()
        if not self._is_closed:
            self._is_closed, self._error = True, error
        self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)


class Connections:
    def __init__(self, address_filter: AddressFilter) -> None:
        self._filter = address_filter
        self._idle: dict[str, list[Connection]] = {}
        self._with_issuers: set[str] = set()

    @property
    def has_room(self) -> bool:
        """An idle connection holds a file, so it is kept only while there are files to spare."""
        return len(self._filter.sockets) <= open_files.most_kept_alive()

    async def take(self, url: str) -> Connection:
        if idle := self._idle.get(origin := origin_of(url)):
            (connection := idle[-1]).take()
            return connection
        if not url.startswith("https:"):
            return await self._open(url, None)
        return await self._open(url, self._completed if origin in self._with_issuers else self._tls)

    async def certificates_of(self, url: str) -> list[bytes]:
        """What the server presents, in PEM and unverified. No request is sent."""
        unverified = _context()
        unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
        connection = await self._open(url, unverified)
        try:
            # Public only from Python 3.13.
            chain = connection.transport.get_extra_info("ssl_object")._sslobj.get_unverified_chain()
            return [each.public_bytes().encode() for each in chain or ()]
        finally:
            connection.close()

    def add_issuers(self, url: str, issuers: bytes) -> None:
        """Intermediates, in DER, that are known to lead to a trusted root."""
        self._completed.load_verify_locations(cadata=issuers)
        self._with_issuers.add(origin_of(url))

    def close(self) -> None:
        for connection in [each for idle in self._idle.values() for each in idle]:
            connection.close()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        (context := _context()).load_default_certs()
        return context

    @cached_property
    def _completed(self) -> ssl.SSLContext:
        """Apart, so that what one site names cannot change how a sound chain is checked."""
        (context := _context()).load_default_certs()
        return context

    async def _open(self, url: str, tls: ssl.SSLContext | None) -> Connection:
        host, origin = host_of(url), origin_of(url)
        stated = origin.rpartition(":")[2]
        port = int(stated) if stated.isdigit() else 443 if tls else 80
        targets = [
            (
                socket.AF_INET6 if ":" in ip else socket.AF_INET,
                socket.SOCK_STREAM,
                socket.IPPROTO_TCP,
                "",
                (ip, port),
            )
            for ip in await self._filter.addresses(host)
        ]
        try:
            opened = await start_connection(
                targets,
                happy_eyeballs_delay=_NEXT_ADDRESS_AFTER,
                socket_factory=self._filter.open_socket,
            )
            _, connection = await asyncio.get_running_loop().create_connection(
                lambda: Connection(origin, self._idle),
                sock=opened,
                ssl=tls,
                server_hostname=host if tls else None,
            )
        except OSError as error:
            raise _failure(error) from None
        except UnicodeError:
            raise TlsFailed("the host name is not valid in a TLS handshake") from None
        return connection


def _context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers(_CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    return context


def _failure(error: OSError) -> Unread:
    match error:
        case ssl.SSLCertVerificationError():
            kind = UnknownIssuer if error.verify_code in _NO_ISSUER else BadCertificate
            return kind(
                phrase(f"the TLS certificate was not accepted: {error.verify_message}").rstrip(".")
            )
        case ssl.SSLError():
            return TlsFailed("the TLS handshake failed")
        case OSError(errno=errno.ECONNREFUSED):
            return ConnectionRefused("the connection was refused")
        case OSError(errno=int(number)) if number in _OURS:
            return OwnFailure(f"this machine could not open a connection: {os.strerror(number)}")
    return NotConnected("no connection could be made")
