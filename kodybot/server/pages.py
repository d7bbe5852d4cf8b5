"""Renders the server's HTML, in the visitor's language. Whatever a template is given is escaped."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from jinja2 import Environment

from kodybot.policy.bots import CODAI_SEARCH
from kodybot.reports.templating import templates
from kodybot.server.bot_pages import pages_by_path
from kodybot.utils.translation import ENGLISH, languages, translations

router = APIRouter(include_in_schema=False)

_DOMAIN = "server"
_WEIGHT = re.compile(r";\s*q=([01](?:\.\d*)?|\.\d+)").search


def accepted(request: Request, header: str) -> list[str]:
    """The values of a header such as Accept, the most wanted first."""
    weights: dict[str, float] = {}
    for each in request.headers.get(header, "").lower().split(","):
        weight = _WEIGHT(each)
        weights.setdefault(each.partition(";")[0].strip(), float(weight[1]) if weight else 1)
    return sorted(filter(weights.get, weights), key=lambda value: -weights[value])


def language_of(request: Request) -> str:
    wanted = (tag.partition("-")[0] for tag in accepted(request, "Accept-Language"))
    return next((each for each in wanted if each in languages(_DOMAIN)), ENGLISH)


def translator(request: Request) -> Callable[[str], str]:
    return translations(_DOMAIN, language_of(request)).gettext


def render(
    request: Request,
    template: str,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    **values: Any,
) -> HTMLResponse:
    config, language = request.app.state.service.config, language_of(request)
    # The front page stands for the bots whose User-Agent has its address.
    named_here = pages_by_path(config).get("", ["codai"])
    text = (
        _templates(language)
        .get_template(template)
        .render(
            values,
            language=language,
            contact=config.identity(CODAI_SEARCH).contact,
            bot_page="/bots/codai" if named_here == ["codai"] else "/bots",
        )
    )
    own = {"Content-Language": language, "Vary": "Accept-Language"}
    return HTMLResponse(text, status, {**own, **(headers or {})})


@router.get("/style.css")
async def style() -> Response:
    text = _templates(ENGLISH).get_template("style.css").render()
    return Response(text, headers={"Cache-Control": "public, max-age=600"}, media_type="text/css")


@router.get("/robots.txt")
async def robots_file() -> Response:
    # A crawler that followed links to searches would make us download other people's pages.
    closed = ("/?", "/search", "/notice?", "/notice/")
    return PlainTextResponse("User-agent: *\n" + "".join(f"Disallow: {each}\n" for each in closed))


@cache
def _templates(language: str) -> Environment:
    return templates("kodybot.server", translations=translations(_DOMAIN, language))
