"""What holds for every route: the names the server answers to, and its security headers."""

from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = _host_in(f"http://{headers.get('host', '')}")
        if host not in self._names and not is_ip_address(host):
            why = "This server does not answer to that name. `scrapy serve --name NAME` adds one."
            return PlainTextResponse(why, 421)
        origin = headers.get("origin")
        if origin and scope["method"] == "POST" and _host_in(origin) not in (host, *self._names):
            return PlainTextResponse("Another site's page may not send requests here.", 403)
        return None


def _host_in(origin: str) -> str:
    return host_of(url) if (url := resolve(origin, "")) else ""
