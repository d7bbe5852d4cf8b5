"""The search page, for people."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Any
from urllib.parse import unquote

import fastapi
from babel.dates import format_timedelta
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import ValidationError

from kodybot.codai.items import Result
from kodybot.codai.query import MOST_CHARACTERS, MOST_SKIPPED, Query
from kodybot.codai.terms import each_term, terms
from kodybot.server.access import Caller, client_of
from kodybot.server.errors import explain
from kodybot.server.pages import language_of, render, translator
from kodybot.server.service import Results, ServerSearch, TheService
from kodybot.utils.translation import N_

router = APIRouter(include_in_schema=False)

_PAGE = 10
_FILTERS = {
    "site": N_("Site must be a domain, such as example.com."),
    "language": N_("Choose a language from the list."),
    "since": N_("From must be a date, such as 2027-01-31."),
    "until": N_("To must be a date, such as 2027-01-31."),
}
_LANGUAGES = {"ro": "Română", "en": "English", "da": "Dansk", "sv": "Svenska"}


@router.api_route("/", methods=["GET", "HEAD"])
async def search_page(
    request: Request,
    service: TheService,
    q: str = "",
    page: Annotated[int, fastapi.Query(ge=1, le=1 + MOST_SKIPPED // _PAGE)] = 1,
) -> Response:
    query, _ = q.strip()[:MOST_CHARACTERS], translator(request)
    filters = {name: value for name in _FILTERS if (value := request.query_params.get(name))}
    found, problem, status, headers = Results([], [], None, None), None, 200, None
    try:
        if query:
            wanted = dict(query=query, limit=_PAGE, offset=(page - 1) * _PAGE) | filters
            caller = Caller(client_of(request), False)
            found = await service.search(caller, ServerSearch.model_validate(wanted))
    except ValidationError as error:
        message = _FILTERS.get(str(error.errors()[0]["loc"][0]), N_("Check the query."))
        problem, status = _(message), 422
    except HTTPException as error:
        problem, status, headers = explain(request, error), error.status_code, error.headers
    marked, now = Query.parse(query).terms, service.state.database.now()
    return render(
        request,
        "search.html",
        status,
        headers,
        query=query,
        filters=filters,
        languages=_LANGUAGES,
        problem=problem,
        suggestion=found.suggestion,
        results=[_shown(each, marked, now, language_of(request)) for each in found.results],
        page=page,
        has_more=found.next_offset is not None,
    )


def _shown(result: Result, wanted: set[int], now: float, language: str) -> dict[str, Any]:
    age = max(now - datetime.fromisoformat(result.verified_at).timestamp(), 1)
    pieces = re.split(r"(\w+(?:\+\+|#)?|[^\w\s]{2,})", result.quote)
    return {
        "result": result,
        "place": unquote(result.url.partition("://")[2]).removesuffix("/"),
        "quote": [
            (piece, not wanted.isdisjoint(each_term(terms(piece, result.language))))
            for piece in pieces
        ],
        "checked": format_timedelta(
            timedelta(seconds=-age), threshold=1, add_direction=True, locale=language
        ),
    }
