"""Puts the routers together, and runs them and the two crawls on one event loop."""

import signal
import socket
import sys
from collections.abc import Collection
from contextlib import AsyncExitStack, aclosing

import uvicorn
from fastapi import FastAPI
from scrapy.settings import Settings
from scrapy.utils.reactor import install_reactor
from starlette.routing import Route

from kodybot.config import OPERATOR_NEEDED, Config
from kodybot.policy.bots import BOTS
from kodybot.server import api, bot_pages, notice_form, pages, results, search_page, well_known
from kodybot.server.access import KEYS_FILE, KEYS_VARIABLE, api_keys
from kodybot.server.agents import mcp_app
from kodybot.server.errors import handle_errors
from kodybot.server.host_check import HostCheck
from kodybot.server.idle_spiders import Fetching, Searching, idling
from kodybot.server.service import Service
from kodybot.storage.keys import Keys
from kodybot.web.urls import host_of, normalise

ROUTERS = (
    search_page.router,
    notice_form.router,
    pages.router,
    api.router,
    results.router,
    well_known.router,
    bot_pages.router,
)

_SECONDS_TO_FINISH = 5


def build_app(service: Service, names: Collection[str]) -> FastAPI:
    agents = mcp_app(service)
    app = FastAPI(
        title="codai",
        summary="Web search with quotes that are checked against their pages, and stored results.",
        # Both viewers would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        routes=agents.routes,
        lifespan=agents.router.lifespan_context,
    )
    app.state.service = service
    handle_errors(app)
    # The operator's address may stand in for a bot page of ours, and for nothing else.
    others = [route for each in ROUTERS if each is not bot_pages.router for route in each.routes]
    taken = {route.path for route in (*agents.routes, *others) if isinstance(route, Route)}
    app.router.routes += bot_pages.user_agent_routes(service.config, taken)
    for router in ROUTERS:
        app.include_router(router)
    app.add_middleware(HostCheck, names={"localhost", *names, *_own_hosts(service.config)})
    return app


async def serve(
    settings: Settings, listener: socket.socket, names: list[str], proxies: list[str]
) -> None:
    install_reactor(settings["TWISTED_REACTOR"])
    async with AsyncExitStack() as stack:
        tasks = [
            await stack.enter_async_context(idling(settings, task))
            for task in (Searching, Fetching)
        ]
        service = await stack.enter_async_context(aclosing(Service(*tasks)))
        Keys(service.config).current()
        options = uvicorn.Config(
            build_app(service, names),
            log_config=None,
            # An access log would keep every query, and every address that was fetched.
            access_log=False,
            server_header=False,
            proxy_headers=bool(proxies),
            forwarded_allow_ips=proxies,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        server = uvicorn.Server(options)
        # uvicorn raises the signal again when it has stopped, before the crawls could close.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        _announce(service.config, listener)
        await server.serve([listener])


def _own_hosts(config: Config) -> set[str]:
    """Where the bots say that their pages and keys are."""
    identities = map(config.identity, BOTS)
    addresses = [each for it in identities for each in (it.page, it.signature_agent) if each]
    return {host_of(normalise(each)) for each in addresses}


def _announce(config: Config, listener: socket.socket) -> None:
    if not api_keys(config):
        where = f"Set {KEYS_VARIABLE}, or put one in {config.home / KEYS_FILE}."
        print(
            f"There is no API key, so /fetch, /results and long quotes are refused. {where}",
            file=sys.stderr,
        )
    if not config.operator:
        print(f"No public page will be fetched or verified. {OPERATOR_NEEDED}", file=sys.stderr)
    host, port, *_ = listener.getsockname()
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(f"Serving {url}/ (API: /openapi.json, MCP: /mcp). Ctrl-C stops it.", flush=True)
