"""Search and fetch, with the rules that the page, the API and MCP have in common."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import Field

from kodybot.codai.fetching import Format, fetch_page
from kodybot.codai.items import QUOTE_LENGTH, FetchedPage, Result
from kodybot.codai.query import MOST_SKIPPED, Search
from kodybot.codai.ranking import find
from kodybot.codai.spelling import suggest
from kodybot.codai.verified_search import LONGEST_WAIT, MAX_AGE, VerifiedSearch, Verifier
from kodybot.errors import Failure, Unread, where_it_failed
from kodybot.items.base import Skipped
from kodybot.items.limits import within_limits
from kodybot.server.access import Caller, RateLimit
from kodybot.tasks.base import Task
from kodybot.tasks.jobs import is_a_stop
from kodybot.utils.watchdog import watched
from kodybot.web.urls import BadAddress, from_user

logger = logging.getLogger(__name__)

MOST_RESULTS_WITHOUT_KEY = 50
SEARCHES_A_MINUTE = 60
FETCH_SECONDS = 60
RECENT, SHORT_WAIT = 24 * 3600, 3


class ServerSearch(Search):
    """Somebody is waiting, so a recent copy will do."""

    max_age: float = Field(default=RECENT, ge=0, description=MAX_AGE)
    timeout: float | None = Field(
        default=None,
        ge=0,
        description=f"Seconds until it answers with what it has; at most {LONGEST_WAIT}. By default"
        f" {SHORT_WAIT}, or {LONGEST_WAIT} if `max_age` is less than a day.",
    )

    def in_full(self) -> VerifiedSearch:
        usual = LONGEST_WAIT if self.max_age < RECENT else SHORT_WAIT
        timeout = usual if self.timeout is None else self.timeout
        return VerifiedSearch.model_validate(dict(self, timeout=timeout))


@dataclass
class Results:
    results: list[Result]
    skipped: list[Skipped]
    """The pages that could not be verified or have left the index, and why."""
    suggestion: str | None
    """What the query may have meant, if it has a word that is on no page."""
    next_offset: int | None
    """The `offset` of the next results, if there are any."""


class Service:
    def __init__(self, searching: Task, fetching: Task) -> None:
        self.config, self.state = searching.runtime.config, searching.runtime.state
        self._searching, self._fetching = searching, fetching
        self._verifier = Verifier(searching)
        self._searches = RateLimit(SEARCHES_A_MINUTE, 60, "searches")
        self._index = searching.runtime.index.database
        # So that the first visitor does not wait for the index and the model to be loaded.
        find(self._index, Search(query="search"), self.config)

    async def search(self, caller: Caller, search: ServerSearch) -> Results:
        if search.length > QUOTE_LENGTH:
            caller.require_key(f"A quote of more than {QUOTE_LENGTH} characters")
        if search.limit > MOST_RESULTS_WITHOUT_KEY:
            caller.require_key(f"A limit above {MOST_RESULTS_WITHOUT_KEY}")
        if not caller.has_key:
            self._searches.spend(caller.client)
        with contained():
            suggestion = await asyncio.to_thread(suggest, self._index, search)
            answer = await self._verifier.search(search.in_full())
            results = [each for each in answer.results if not self._is_blocked(each.url)]
            unread = [each for each in answer.unread.items() if not self._is_blocked(each[0])]
            end = search.offset + search.limit
            return Results(
                results=[*map(within_limits, results)],
                skipped=[skipped(*each) for each in unread],
                suggestion=suggestion,
                next_offset=end if answer.has_more and end <= MOST_SKIPPED else None,
            )

    async def fetch(self, caller: Caller, typed: str, format: Format) -> FetchedPage:
        """Raises `Unread`."""
        caller.require_key("Fetching a page")
        try:
            url = from_user(typed)
        except BadAddress as error:
            raise HTTPException(422, f"url is {error}.") from None
        with contained():
            try:
                # Each request has its own limit, but the queue for a site's pace has none.
                async with asyncio.timeout(FETCH_SECONDS):
                    with watched():
                        return await fetch_page(self._fetching, url, format)
            except TimeoutError:
                raise Unread(f"timeout: it was not read within {FETCH_SECONDS} s") from None

    async def aclose(self) -> None:
        await self._verifier.aclose()

    def _is_blocked(self, url: str) -> bool:
        """A block counts from the moment it is made, though the purge may still be running."""
        return bool(self._searching.runtime.blocks.find(self._searching.policy.bot, url))


def skipped(url: str, unread: Unread) -> Skipped:
    return within_limits(Skipped.of(url, unread))


@contextmanager
def contained() -> Iterator[None]:
    """A failure costs one answer. Neither that nor the log gets a message that may quote a page."""
    try:
        yield
    except (Unread, HTTPException):
        raise
    except Failure as error:
        logger.error("%s", error)
        raise HTTPException(503, "The service cannot use its storage. Try again later.") from None
    except BaseException as error:
        if is_a_stop(error):
            raise
        logger.error("Failed on a request: %s", where_it_failed(error))
        raise HTTPException(500, "The service failed on this request.") from None


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
