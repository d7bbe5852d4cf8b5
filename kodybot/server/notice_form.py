"""The notice form. It records a request for the operator, and removes nothing by itself."""

import asyncio
from collections.abc import Mapping
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from kodybot.operations.notice_input import LONGEST, BadNotice, read_notice
from kodybot.server.access import RateLimit, client_of, too_many
from kodybot.server.errors import explain
from kodybot.server.pages import render, translator
from kodybot.server.service import TheService, contained
from kodybot.storage import notices
from kodybot.storage.database import Database
from kodybot.storage.notices import Notice
from kodybot.utils.times import iso

router = APIRouter(include_in_schema=False)

FROM_ONE_CLIENT, FROM_ALL, SECONDS = 5, 500, 3600

_MOST_BYTES = 100_000
_limit = RateLimit(FROM_ONE_CLIENT, SECONDS, "requests")


@router.api_route("/notice", methods=["GET", "HEAD"])
async def empty_form(request: Request, url: str = "", kind: str = "") -> Response:
    return _form(request, {"url": url, "kind": kind})


@router.post("/notice")
async def send(request: Request, service: TheService) -> Response:
    state, fields = service.state.database, dict[str, str]()
    try:
        fields = await _fields(request)
        notice = read_notice(fields, state.now(), from_form=True, _=translator(request))
        with contained():
            if not await asyncio.to_thread(_is_repeat, state, notice):
                _limit.spend(client_of(request))
            receipt = await asyncio.to_thread(_record, state, notice)
    except BadNotice as error:
        return _form(request, fields, 422, error.problems)
    except HTTPException as error:
        # With what they wrote, so that nobody has to type it again.
        return _form(
            request, fields, error.status_code, {"": explain(request, error)}, error.headers
        )
    return RedirectResponse(f"/notice/{receipt}", 303)


@router.api_route("/notice/{receipt}", methods=["GET", "HEAD"])
def show_receipt(receipt: str, request: Request, service: TheService) -> Response:
    with contained(), service.state.database.reading() as connection:
        notice = notices.with_receipt(connection, receipt)
    if not notice:
        raise HTTPException(404, "There is no such receipt.")
    day = iso(notice.closed_at or notice.due_at)[:10]
    return render(request, "received.html", notice=notice, day=day)


def _is_repeat(state: Database, notice: Notice) -> bool:
    with state.reading() as connection:
        return notices.repeated(connection, notice) is not None


def _record(state: Database, notice: Notice) -> str:
    """Returns its receipt. The form takes no more than an operator could read."""
    with state.writing("notices") as tx:
        is_full = notices.open_since(tx.connection, tx.now - SECONDS) >= FROM_ALL
        if is_full and not notices.repeated(tx.connection, notice):
            raise too_many("We are getting too many requests just now.", SECONDS)
        return notices.receipt(tx, notices.record(tx, notice).id)


async def _fields(request: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise HTTPException(413)
    return dict(parse_qsl(body.decode(errors="replace")))


def _form(
    request: Request,
    fields: dict[str, str],
    status: int = 200,
    problems: dict[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    return render(
        request,
        "notice.html",
        status,
        headers,
        fields=fields,
        problems=problems or {},
        longest=LONGEST,
    )
