"""Reads one address for the person or agent who asked. Nothing of it is kept."""

import re
from typing import Literal

from scrapy.http import Response, TextResponse

from kodybot.codai.items import FETCHED_LENGTH, FetchedPage
from kodybot.errors import Unread
from kodybot.items.limits import within_limits
from kodybot.parsing.markdown import take_markdown
from kodybot.parsing.pdf import read_pdf, with_page_numbers
from kodybot.parsing.text import find_content
from kodybot.policy import Policy, Robots, bots
from kodybot.tasks.base import Task
from kodybot.web import responses

FETCH = Policy(
    bot=bots.CODAI_FETCH,
    robots=Robots.IGNORE,
    reads=("text/", "application/", "binary/"),
    ledger_query=False,
    keeps=(FetchedPage,),
)

Format = Literal["markdown", "text"]

_IS_TEXT = re.compile(r"text/.*|application/(?:.*\+|x-nd)?(?:json|xml|yaml)").fullmatch


async def fetch_page(task: Task, url: str, format: Format = "markdown") -> FetchedPage:
    """Raises `Unread`. The task must have `FETCH` among its policies."""
    response = await task.fetch(url, FETCH)
    title, text, is_cut = await _content(task, response, format)
    page = FetchedPage(
        url=url,
        final_url=response.url,
        status=response.status,
        content_type=responses.type_name(response),
        title=title,
        text=text,
        truncated=is_cut or len(text) > FETCHED_LENGTH,
    )
    return within_limits(page)


async def _content(task: Task, response: Response, format: Format) -> tuple[str, str, bool]:
    """The title, the text, and whether the page goes on past what was read."""
    assert isinstance(response, TextResponse)
    whole = response.status in (200, 203) and not responses.is_challenge(response)
    if whole and response.body[:1024].lstrip().startswith(b"%PDF-"):
        return await _pdf(response)
    if not whole or responses.is_html(response):
        page = task.page_in(response)
        found = find_content(page, traced=format == "markdown")
        text = take_markdown(page, FETCHED_LENGTH, found) if format == "markdown" else found.text
        return page.title, text, found.is_cut
    type_ = responses.media_type(responses.header(response, "Content-Type"))
    if _IS_TEXT(type_) if type_ else b"\0" not in response.body:
        return "", response.text, False
    if type_ == "application/pdf":
        return await _pdf(response)
    raise Unread(
        f"it is not HTML, text, JSON or PDF ({responses.type_name(response)})", response.status
    )


async def _pdf(response: Response) -> tuple[str, str, bool]:
    title, pages = await read_pdf(response.body, FETCHED_LENGTH)
    return title, with_page_numbers(pages), False
