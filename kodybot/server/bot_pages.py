"""The bots' public pages, as `scrapy policy` writes them."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from kodybot.reports.bot_pages import PAGES, as_html, bot_page
from kodybot.server.service import TheService, contained

router = APIRouter(include_in_schema=False)

# A page is one file, with its styles inside.
_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


@router.get("/bots")
def bots() -> Response:
    listing = "# Our bots\n\n" + "\n".join(f"- [{name}](/bots/{name})" for name in PAGES)
    return HTMLResponse(as_html(listing), headers=_HEADERS)


@router.get("/bots/{name}")
def bot(name: str, service: TheService) -> Response:
    if (page := name.removesuffix(".md")) not in PAGES:
        raise HTTPException(404, f"There is no such bot. There are: {', '.join(PAGES)}.")
    with contained():
        markdown = bot_page(service.config, page)
    if name.endswith(".md"):
        return Response(markdown, media_type="text/markdown")
    return HTMLResponse(as_html(markdown), headers=_HEADERS)
