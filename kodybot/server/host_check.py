"""What holds for every route: the names the server answers to, and its security headers."""

from collections.abc import Collection

from fastapi import HTTPException, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kodybot.server.errors import error_response
from kodybot.web.networks import is_ip_address
from kodybot.web.urls import host_of, resolve

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # A site that is reached from a result is not told the query.
    "Referrer-Policy": "same-origin",
    # A page that has been removed must not live on in a cache.
    "Cache-Control": "no-store",
}


class HostCheck:
    """An unknown name would let a foreign page reach a loopback server, by DNS rebinding."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app, self._names = app, names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        answer = await error_response(Request(scope), refusal) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> HTTPException | None:
        headers = Headers(scope=scope)
        host = _host_in(f"http://{headers.get('host', '')}")
        if host not in self._names and not is_ip_address(host):
            why = "This server does not answer to that name. `scrapy serve --name NAME` adds one."
            return HTTPException(421, why)
        origin = headers.get("origin")
        if origin and scope["method"] == "POST" and _host_in(origin) not in (host, *self._names):
            return HTTPException(403, "Another site's page may not send requests here.")
        return None


def _host_in(origin: str) -> str:
    return host_of(url) if (url := resolve(origin, "")) else ""
