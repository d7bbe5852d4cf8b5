"""What went wrong, as a page for people and as JSON for programs."""

from datetime import timedelta

from babel.dates import format_timedelta
from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler, request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from kodybot.server.pages import accepted, language_of, render, translator
from kodybot.utils.translation import N_

_HEADINGS = {
    401: N_("This needs an API key."),
    403: N_("That is not allowed."),
    404: N_("There is no page at this address."),
    413: N_("That is too long."),
    421: N_("This server does not answer to that name."),
    429: N_("There have been too many requests. Try again %(when)s."),
}
_WITH_DETAIL = (401, 403, 421, 422)
"""Their details are for a developer or the operator, and stay in English."""


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(HTTPException)(error_response)
    app.exception_handler(RequestValidationError)(_wrong_parameter)
    app.exception_handler(Exception)(_own_fault)


def explain(request: Request, error: HTTPException) -> str:
    """In the visitor's language."""
    _ = translator(request)
    if error.status_code >= 500:
        return _("Something went wrong on our side. Try again later.")
    wait = timedelta(seconds=int((error.headers or {}).get("Retry-After", 0)))
    when = format_timedelta(wait, threshold=1.5, add_direction=True, locale=language_of(request))
    heading = _HEADINGS.get(error.status_code, N_("That request could not be understood."))
    return _(heading) % {"when": when}


async def error_response(request: Request, error: HTTPException) -> Response:
    if not _is_person(request):
        return await http_exception_handler(request, error)
    status = error.status_code
    detail = error.detail if status in _WITH_DETAIL else None
    return render(
        request, "error.html", status, error.headers, problem=explain(request, error), detail=detail
    )


async def _wrong_parameter(request: Request, error: RequestValidationError) -> Response:
    if not _is_person(request):
        return await request_validation_exception_handler(request, error)
    detail = " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    return await error_response(request, HTTPException(422, detail))


async def _own_fault(request: Request, _: Exception) -> Response:
    return await error_response(request, HTTPException(500, "The service failed on this request."))


def _is_person(request: Request) -> bool:
    """A browser names HTML first. A program names JSON, anything, or nothing."""
    types = (each for each in accepted(request, "Accept") if each == "text/html" or "json" in each)
    return next(types, None) == "text/html"
