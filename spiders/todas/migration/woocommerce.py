"""WooCommerce's REST API with the owner's keys, and the parts of WordPress's that need none."""

import json
from collections.abc import AsyncIterator
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import urlencode

from scrapy.http import Response
from w3lib.http import basic_auth_header

from kodybot.config import secret
from kodybot.errors import DownloadFailed, Unread, WrongCall
from kodybot.policy import ANY_TYPE, Redirects
from kodybot.tasks.base import Task
from kodybot.todas.store import OWNER
from kodybot.web import responses
from kodybot.web.urls import origin_of
from spiders.todas.migration.records import R, Record, fields_of, parse

# No redirect is followed, so the keys go to the address in the call and nowhere else.
API = OWNER.but(
    word="Flytt", extra_headers=("Authorization",), redirects=Redirects.NONE, reads=ANY_TYPE
)
KEY, SECRET = "WOOCOMMERCE_CONSUMER_KEY", "WOOCOMMERCE_CONSUMER_SECRET"

PRODUCTS, VISITORS_PRODUCTS = "wc/v3/products", "wc/store/v1/products"

_PER_PAGE = 100
# Each divides the one before, so a page is a whole number of smaller ones.
_SMALLER = {100: 25, 25: 5, 5: 1}
# WordPress would take the keys for a user's login, and the Store API is asked as a visitor.
_WITH_KEYS = ("wc/v3/", "wc-admin/")


class Page(NamedTuple):
    records: list[dict[str, Any]]
    total: int | None
    """How many the store says that there are in all."""
    is_last: bool


class Closed(Unread):
    """The store does not give this, and asking again will not change that."""


class NotTheApi(Closed):
    """Something else answers at the address."""


class TooMuch(Unread):
    """The answer was too large for us, or too much work for the store."""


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
        self._query = dict(consumer_key=key, consumer_secret=password) if keys_in_query else {}
        login = basic_auth_header(key, password).decode()
        self._login = {} if keys_in_query else {"Authorization": login}
        self._split_routes: set[str] = set()

    async def all(self, kind: type[R], route: str, **query: Any) -> tuple[list[R], int]:
        """The records that could be read, and how many the store has."""
        found: list[R] = []
        seen: dict[str, None] = {}
        total = None
        async for _, page in self.pages(kind, route, **query):
            for record in page.records:
                if (key := str(record.get("id", len(seen)))) not in seen:
                    seen[key] = None
                    if "unreadable" not in record and (parsed := parse(kind, record)):
                        found.append(parsed)
            total = page.total
        return found, len(seen) if total is None else total

    async def pages(
        self, kind: type[Record], route: str, first: int = 1, **query: Any
    ) -> AsyncIterator[tuple[int, Page]]:
        query = dict(orderby="id", order="asc", _fields=fields_of(kind)) | query
        last_ids = None
        for number in count(first):
            page = await self._page(route, query, number, _PER_PAGE)
            if (ids := [record.get("id") for record in page.records]) == last_ids:
                raise Unread(f"page {number} of {route} repeats the one before; is it cached?")
            yield number, page
            if page.is_last:
                return
            last_ids = ids

    async def _page(self, route: str, query: dict[str, Any], number: int, size: int) -> Page:
        """In smaller parts if need be. Of a record that is too much by itself, just the name."""
        if size < _PER_PAGE or route not in self._split_routes:
            try:
                return await self._whole_page(route, query, number, size)
            except TooMuch as error:
                self._split_routes.add(route)
                if size == 1:
                    little = query | {"_fields": "id,name,permalink"}
                    page = await self._whole_page(route, little, number, size)
                    stubs = [record | {"unreadable": error.reason} for record in page.records]
                    return page._replace(records=stubs)
        parts, records = size // _SMALLER[size], []
        for part in range((number - 1) * parts, number * parts):
            page = await self._page(route, query, part + 1, _SMALLER[size])
            records += page.records
            if page.is_last:
                break
        return page._replace(records=records)

    async def _whole_page(self, route: str, query: dict[str, Any], number: int, size: int) -> Page:
        records, response = await self.get(route, per_page=size, page=number, **query)
        if not isinstance(records, list) or not all(isinstance(r, dict) for r in records):
            raise NotTheApi(f"page {number} of {route} is not a list of records")
        pages = _number(response, "X-WP-TotalPages")
        says_more = 'rel="next"' in b"".join(response.headers.getlist("Link")).decode("latin-1")
        more = number < pages if pages is not None else says_more or len(records) >= size
        return Page(records, _number(response, "X-WP-Total"), not (records and more))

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
        # WooCommerce only looks for keys if "wp-json/wc/" is somewhere in the address.
        start = "/?api=wp-json/wc/&rest_route=/{}&" if rest_route else "/wp-json/{}?"
        headers, with_keys = {"Accept": "application/json"}, route.startswith(_WITH_KEYS)
        if with_keys:
            query, headers = query | self._query, headers | self._login
        url = (self._base + start.format(route) + urlencode(query, safe=",")).rstrip("?&")
        try:
            response = await self._task.fetch(url, headers=headers)
        except Unread as unread:
            # It began well and was not read to its end, or the store took too long over it.
            if unread.status == 200 or type(unread) is DownloadFailed:
                raise TooMuch(unread.reason, unread.status, unread.ending) from None
            raise
        status = response.status
        if target := responses.location(response):
            elsewhere = origin_of(target) != origin_of(url)
            raise (Closed if elsewhere else NotTheApi)(
                f"the API redirects to {origin_of(target)}, "
                "and the keys follow no redirect; name the store's own address",
                status,
            )
        if status == 401 and with_keys:
            raise Closed(_why_refused(response, bool(self._query)), status)
        if responses.is_challenge(response):
            raise responses.unread(response)
        if status != 200:
            answered = f"WooCommerce's API answered {responses.describe(status)} for {route}"
            raise _kind_of_error(response)(responses.refusal(response) or answered, status)
        try:
            return json.loads(response.body), response
        except (ValueError, RecursionError):
            raise NotTheApi(f"the answer for {route} is not JSON", status) from None


def home_of(url: str) -> str:
    """The store's front page, from that or from the address of its API."""
    return url.partition("?")[0].partition("/wp-json")[0].rstrip("/") + "/"


def _kind_of_error(response: Response) -> type[Unread]:
    # With that code, WordPress says that PHP gave up, most often for want of memory.
    if response.status in (504, 524) or b'"internal_server_error"' in response.body:
        return TooMuch
    if response.status in (400, 401, 403):
        return Closed
    return NotTheApi if response.status == 404 else Unread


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
