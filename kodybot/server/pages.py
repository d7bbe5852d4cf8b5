"""Renders the server's HTML. Whatever a template is given is escaped."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from kodybot.policy.bots import CODAI_SEARCH
from kodybot.reports.templating import templates

router = APIRouter(include_in_schema=False)


_TEMPLATES = templates("kodybot.server")


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    contact = request.app.state.service.config.identity(CODAI_SEARCH).contact
    return HTMLResponse(_TEMPLATES.get_template(template).render(values, contact=contact), status)


@router.get("/style.css")
async def style() -> Response:
    headers = {"Cache-Control": "public, max-age=600"}
    return Response(
        _TEMPLATES.get_template("style.css").render(), headers=headers, media_type="text/css"
    )


@router.get("/robots.txt")
async def robots_file() -> Response:
    # A crawler that followed links to searches would make us download other people's pages.
    return PlainTextResponse("User-agent: *\nDisallow: /?\nDisallow: /search\nDisallow: /notice?\n")
