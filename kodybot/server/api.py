"""`/search` and `/fetch`, for programs."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import ConfigDict, model_validator

from kodybot.codai.fetching import Format
from kodybot.codai.items import FetchedPage
from kodybot.errors import NotSent, OwnFailure, Unread
from kodybot.items.base import Skipped
from kodybot.server.access import Caller, identify
from kodybot.server.service import Results, ServerSearch, TheService, skipped
from kodybot.web.urls import from_user

WITH_KEY: dict[str, Any] = dict(
    # The dependency only describes the key in OpenAPI.
    dependencies=[Depends(HTTPBearer(scheme_name="ApiKey", auto_error=False))],
    responses={401: {"description": "An API key is needed, or the one given is unknown."}},
)
router = APIRouter(**WITH_KEY)


class SearchParameters(ServerSearch):
    # Built late, it would be built outside FastAPI's own handling of pydantic's warnings.
    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _accept_q(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"query" if name == "q" else name: value for name, value in given.items()}


async def _caller(request: Request, service: TheService) -> Caller:
    return identify(service.config, request)


TheCaller = Annotated[Caller, Depends(_caller)]


@router.get(
    "/search",
    operation_id="search",
    responses={429: {"description": "Too many searches without a key."}},
    openapi_extra={"security": [{}]},
)
async def search(
    parameters: Annotated[SearchParameters, Query()], caller: TheCaller, service: TheService
) -> Results:
    """Searches the index, and checks the quote from each old copy against its page.

    A quote of more than 300 characters, or more than 50 results, needs an API key.
    """
    return await service.search(caller, parameters)


@router.get(
    "/fetch",
    operation_id="fetch",
    response_model=FetchedPage,
    responses={
        403: {"model": Skipped, "description": "Not asked for: blocked, private or unknown."},
        502: {"model": Skipped, "description": "The site gave no readable page."},
    },
)
async def fetch(
    url: str, caller: TheCaller, service: TheService, format: Format = "markdown"
) -> FetchedPage | Response:
    """Reads one HTML, text, JSON or PDF address, and keeps nothing. Needs an API key."""
    try:
        return await service.fetch(caller, url, format)
    except Unread as unread:
        item = skipped(from_user(url), unread)
        is_closed = isinstance(unread, NotSent) and not isinstance(unread, OwnFailure)
        return JSONResponse(vars(item), 403 if is_closed else 502)
