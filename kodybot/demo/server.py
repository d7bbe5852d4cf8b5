"""A small web server on loopback that records what it is asked."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass
class Seen:
    """One request, as the server saw it."""

    at: float
    method: str
    path: str
    headers: Message
    body: bytes = b""
    status: int | None = None

    @property
    def agent(self) -> str:
        return str(self.headers["User-Agent"])


@dataclass
class Answer:
    body: str | bytes | Iterable[bytes] = b""
    """An iterable is streamed, and the connection then closed."""
    status: int = 200
    headers: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    delay: float = 0


Route = Answer | str | Callable[[Seen], Answer | None]
"""A string is an HTML page. A function that returns None hangs up."""


def redirect(target: str, status: int = 301) -> Answer:
    return Answer(status=status, headers={"Location": target})


def text_file(text: str | bytes) -> Answer:
    return Answer(text, type="text/plain")


class Site:
    poll: float | None = 0.05
    """How often it looks whether it is to stop."""

    def __init__(
        self, routes: Mapping[str, Route], ip: str = "127.0.0.1", tls: ssl.SSLContext | None = None
    ) -> None:
        """`routes` are by path, with or without its query; "*" answers for all others."""
        self.routes = dict(routes)
        self.seen: list[Seen] = []
        self._server = _Server(self, ip, tls)
        self.port = self._server.server_port
        host = f"[{ip}]" if ":" in ip else ip
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(self.poll,), daemon=True).start()

    def answer(self, seen: Seen) -> Answer | None:
        self.seen.append(seen)
        keys = (seen.path, seen.path.partition("?")[0], "*")
        route = next((self.routes[key] for key in keys if key in self.routes), None)
        if route is None:
            return Answer("<title>Not found</title>", 404)
        return (
            Answer(route) if isinstance(route, str) else route(seen) if callable(route) else route
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, site: Site, ip: str, tls: ssl.SSLContext | None) -> None:
        self.site, self._tls = site, tls
        self.address_family = socket.AF_INET6 if ":" in ip else socket.AF_INET
        super().__init__((ip, 0), _Handler)

    def server_bind(self) -> None:
        # The base class would look the address up in DNS.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError):
            request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self._tls.wrap_socket(request, server_side=True) if self._tls else request as peer:
                super().finish_request(peer, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: _Server

    def respond(self) -> None:
        seen = Seen(time.monotonic(), self.command, self.requestline.split()[1], self.headers)
        seen.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not (answer := self.server.site.answer(seen)):
            self.close_connection = True
            return
        time.sleep(answer.delay)
        seen.status = answer.status
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        framing = (
            {"Content-Length": str(len(body))}
            if isinstance(body, bytes)
            else {"Connection": "close"}
        )
        self.send_response(answer.status)
        for name, values in {
            "Content-Type": answer.type or (),
            **framing,
            **answer.headers,
        }.items():
            for value in [values] if isinstance(values, str) else values:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD" and answer.status != 304:
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = respond

    def log_message(self, format: str, *args: Any) -> None:
        pass
