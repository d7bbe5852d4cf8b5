"""The bots' public pages, as `scrapy policy` writes them."""

from collections.abc import Collection
from functools import partial
from urllib.parse import unquote

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.routing import Route

from kodybot.config import Config
from kodybot.reports.bot_pages import PAGES, as_html, bot_page, joined
from kodybot.server.service import TheService, contained
from kodybot.web.urls import normalise, path_of

router = APIRouter(include_in_schema=False)

# A page is one file, with its styles inside.
_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
# An address that is copied from a log often takes the next character of User-Agent along.
_ENDINGS = ("", "/", ";", ")")


def pages_by_path(config: Config) -> dict[str, list[str]]:
    """The path in each bot's User-Agent, without a last slash. Several may share one."""
    found: dict[str, list[str]] = {}
    for name, (bot, *_) in PAGES.items():
        path = unquote(path_of(normalise(config.identity(bot).page))).rstrip("/")
        found.setdefault(path, []).append(name)
    return found


def user_agent_routes(config: Config, taken: Collection[str]) -> list[Route]:
    return [
        Route(path + ending, partial(_show, config, names), include_in_schema=False)
        for path, names in pages_by_path(config).items()
        for ending in _ENDINGS
        if path and path not in taken
    ]


@router.api_route("/bots", methods=["GET", "HEAD"])
def bots() -> Response:
    listing = "# Our bots\n\n" + "\n".join(f"- [{name}](/bots/{name})" for name in PAGES)
    return HTMLResponse(as_html(listing), headers=_HEADERS)


@router.api_route("/bots/{name}", methods=["GET", "HEAD"])
def bot(name: str, request: Request, service: TheService) -> Response:
    if (page := name.removesuffix(".md")) not in PAGES:
        raise HTTPException(404, f"There is no such bot. There are: {', '.join(PAGES)}.")
    if name == page:
        return _show(service.config, [page], request)
    with contained():
        return Response(bot_page(service.config, page), media_type="text/markdown")


def _show(config: Config, names: list[str], _: Request) -> Response:
    with contained():
        return HTMLResponse(joined(config, names), headers=_HEADERS)
