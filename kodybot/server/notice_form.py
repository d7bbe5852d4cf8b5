"""The notice form. It records a request for the operator, and removes nothing by itself."""

import asyncio
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response

from kodybot.operations.notice_input import LONGEST, BadNotice, read_notice
from kodybot.server.access import RateLimit, client_of, too_many
from kodybot.server.pages import render
from kodybot.server.service import TheService, contained
from kodybot.storage import notices
from kodybot.storage.database import Database
from kodybot.storage.notices import Notice
from kodybot.utils.times import iso

router = APIRouter(include_in_schema=False)

FROM_ONE_CLIENT, FROM_ALL, SECONDS = 5, 500, 3600

_MOST_BYTES = 100_000
_limit = RateLimit(FROM_ONE_CLIENT, SECONDS, "requests")


@router.get("/notice")
async def empty_form(request: Request, url: str = "", kind: str = "") -> Response:
    return _form(request, {"url": url, "kind": kind})


@router.post("/notice")
async def send(request: Request, service: TheService) -> Response:
    fields: dict[str, str] = {}
    try:
        fields = await _fields(request)
        notice = read_notice(fields, service.state.database.now(), from_form=True)
        _limit.spend(client_of(request))
        with contained():
            recorded = await asyncio.to_thread(_record, service.state.database, notice)
        if not recorded:
            raise too_many("We are getting too many requests just now.", SECONDS)
    except BadNotice as error:
        return _form(request, fields, 422, error.problems)
    except HTTPException as error:
        # With what they wrote, so that nobody has to type it again.
        response = _form(request, fields, error.status_code, {"": error.detail})
        response.headers.update(error.headers or {})
        return response
    due = iso(recorded.due_at)[:10]
    return render(request, "received.html", notice=recorded, due=due)


def _record(state: Database, notice: Notice) -> Notice | None:
    """None if it is beyond what an operator could read."""
    with state.writing() as tx:
        has_room = notices.open_since(tx.connection, tx.now - SECONDS) < FROM_ALL
        return notices.record(tx, notice) if has_room else None


async def _fields(request: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise HTTPException(
                413, f"That is too long. Use at most {LONGEST['message']:,} characters."
            )
    return dict(parse_qsl(body.decode(errors="replace")))


def _form(
    request: Request,
    fields: dict[str, str],
    status: int = 200,
    problems: dict[str, str] | None = None,
) -> Response:
    return render(
        request, "notice.html", status, fields=fields, problems=problems or {}, longest=LONGEST
    )
