"""The search page, for people."""

import re
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import ValidationError

from kodybot.codai.items import Result
from kodybot.codai.query import MOST_CHARACTERS, Query
from kodybot.codai.terms import each_term, terms
from kodybot.codai.verified_search import VerifiedSearch
from kodybot.server.access import Caller, client_of
from kodybot.server.pages import render
from kodybot.server.service import MOST_RESULTS_WITHOUT_KEY, TheService
from kodybot.utils.times import age

router = APIRouter(include_in_schema=False)

# A person waits less gladly than a program, and a day-old copy will do.
_PATIENCE = {"max_age": 24 * 3600, "timeout": 3}
_PAGE = 10
_FILTERS = {
    "site": "Site must be a domain, such as example.com.",
    "language": "Choose a language from the list.",
    "since": "From must be a date, such as 2027-01-31.",
    "until": "To must be a date, such as 2027-01-31.",
}
_LANGUAGES = {"": "Any", "ro": "Română", "en": "English", "da": "Dansk", "sv": "Svenska"}


@router.api_route("/", methods=["GET", "HEAD"])
async def search_page(
    request: Request, service: TheService, q: str = "", more: str = ""
) -> Response:
    query = q.strip()[:MOST_CHARACTERS]
    filters = {name: value for name in _FILTERS if (value := request.query_params.get(name))}
    limit = MOST_RESULTS_WITHOUT_KEY if more else _PAGE
    results, suggestion, problem, status = [], None, None, 200
    try:
        if query:
            search = VerifiedSearch.model_validate(
                dict(query=query, limit=limit) | filters | _PATIENCE
            )
            found = await service.search(Caller(client_of(request), False), search)
            results, suggestion = found.results, found.suggestion
    except ValidationError as error:
        problem, status = _FILTERS.get(str(error.errors()[0]["loc"][0]), "Check the query."), 422
    except HTTPException as error:
        problem, status = error.detail, error.status_code
    wanted, now = Query.parse(query).terms, service.state.database.now()
    return render(
        request,
        "search.html",
        status,
        query=query,
        filters=filters,
        languages=_LANGUAGES,
        problem=problem,
        suggestion=suggestion,
        results=[_shown(result, wanted, now) for result in results],
        has_more=not more and len(results) == _PAGE,
    )


def _shown(result: Result, wanted: set[int], now: float) -> dict[str, Any]:
    pieces = re.split(r"(\w+(?:\+\+|#)?|[^\w\s]{2,})", result.quote)
    return {
        "result": result,
        "place": unquote(result.url.partition("://")[2]).removesuffix("/"),
        "quote": [
            (piece, not wanted.isdisjoint(each_term(terms(piece, result.language))))
            for piece in pieces
        ],
        "checked": age(now - datetime.fromisoformat(result.verified_at).timestamp()),
    }
