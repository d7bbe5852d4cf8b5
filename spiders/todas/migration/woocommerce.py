"""WooCommerce's REST API, version 3, with the owner's keys."""

import json
from collections.abc import AsyncIterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from scrapy.http import Response
from w3lib.http import basic_auth_header

from kodybot.config import secret
from kodybot.errors import Unread, WrongCall
from kodybot.policy import ANY_TYPE, Redirects
from kodybot.tasks.base import Task
from kodybot.todas.store import OWNER
from kodybot.web import responses
from kodybot.web.urls import origin_of

# No redirect is followed, so the keys go to the address in the call and nowhere else.
API = OWNER.but(
    word="Flytt", extra_headers=("Authorization",), redirects=Redirects.NONE, reads=ANY_TYPE
)
KEY, SECRET = "WOOCOMMERCE_CONSUMER_KEY", "WOOCOMMERCE_CONSUMER_SECRET"

_PER_PAGE = 100


class Page(NamedTuple):
    number: int
    records: list[dict[str, Any]]
    total: int | None
    """How many the store says that there are in all."""


class NotTheApi(Unread):
    """Something else answers at the address."""


class Api:
    def __init__(self, task: Task, url: str, keys_in_query: bool) -> None:
        if not url.startswith("https://"):
            raise WrongCall(f"The keys are sent over https only, and {origin_of(url)} is not that.")
        key, password = secret(KEY), secret(SECRET)
        if not (key and password):
            raise WrongCall(
                f"{task.name} needs the store's REST API keys. Set {KEY} and {SECRET}, "
                f"or name a file for each in {KEY}_FILE and {SECRET}_FILE."
            )
        self._task = task
        self._base = home_of(url).rstrip("/")
        self._rest_route: bool | None = None
        self._headers = {"Accept": "application/json"}
        self._query = dict(consumer_key=key, consumer_secret=password) if keys_in_query else {}
        if not keys_in_query:
            self._headers["Authorization"] = basic_auth_header(key, password).decode()

    async def pages(self, route: str, first: int = 1) -> AsyncIterator[Page]:
        number, last_ids = first, None
        while True:
            query = dict(per_page=_PER_PAGE, page=number, orderby="id", order="asc")
            records, response = await self.get(route, **query)
            if not isinstance(records, list) or not all(isinstance(r, dict) for r in records):
                raise Unread(f"page {number} of {route} is not a list of records")
            if records and (ids := [record.get("id") for record in records]) == last_ids:
                raise Unread(f"page {number} of {route} repeats the one before; is it cached?")
            yield Page(number, records, _number(response, "X-WP-Total"))
            pages = _number(response, "X-WP-TotalPages")
            says_more = 'rel="next"' in b"".join(response.headers.getlist("Link")).decode("latin-1")
            more = number < pages if pages is not None else says_more or len(records) >= _PER_PAGE
            if not (records and more):
                return
            number, last_ids = number + 1, ids

    async def get(self, route: str, **query: Any) -> tuple[Any, Response]:
        """The first call finds out whether the store has pretty permalinks."""
        if self._rest_route is not None:
            return await self._get(route, query, self._rest_route)
        try:
            answer, self._rest_route = await self._get(route, query, False), False
        except NotTheApi:
            answer, self._rest_route = await self._get(route, query, True), True
        return answer

    async def _get(self, route: str, query: Any, rest_route: bool) -> tuple[Any, Response]:
        start = "/?rest_route=/wc/v3/{}&" if rest_route else "/wp-json/wc/v3/{}?"
        url = (self._base + start.format(route) + urlencode(query | self._query)).rstrip("?&")
        response = await self._task.fetch(url, headers=self._headers)
        status = response.status
        if target := responses.location(response):
            elsewhere = origin_of(target) != origin_of(url)
            raise (Unread if elsewhere else NotTheApi)(
                f"the API redirects to {origin_of(target)}, "
                "and the keys follow no redirect; name the store's own address",
                status,
            )
        if status == 401:
            raise Unread(_why_refused(response, bool(self._query)), status)
        if refusal := responses.refusal(response):
            raise Unread(refusal, status)
        if status != 200:
            error = NotTheApi if status == 404 else Unread
            raise error(
                f"WooCommerce's API answered {responses.describe(status)} for {route}", status
            )
        try:
            return json.loads(response.body), response
        except (ValueError, RecursionError):
            raise NotTheApi(f"the answer for {route} is not JSON", status) from None


def home_of(url: str) -> str:
    """The store's front page, from that or from the address of its API."""
    return url.partition("?")[0].partition("/wp-json")[0].rstrip("/") + "/"


def _why_refused(response: Response, keys_in_query: bool) -> str:
    if b"woocommerce_rest_cannot_view" in response.body and not keys_in_query:
        return (
            "the store did not accept the keys (401); they may lack the right to read, or its "
            "host may strip the Authorization header, which -a auth=query gets around"
        )
    return f"the store did not accept the keys in {KEY} and {SECRET} (401)"


def _number(response: Response, name: str) -> int | None:
    value = responses.header(response, name).strip()
    return int(value) if value.isdecimal() and len(value) < 10 else None
