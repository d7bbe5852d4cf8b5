"""Answers one page's requests, through the downloader and its middlewares or not at all."""

import asyncio
import base64
import re
import time
from collections import Counter
from typing import Any

from scrapy.http import Response

from kodybot.browser.calls import Call
from kodybot.downloader.request import BotRequest
from kodybot.errors import Unread
from kodybot.policy import MAX_REDIRECTS, Policy, Redirects
from kodybot.tasks.base import Task
from kodybot.web import responses
from kodybot.web.urls import redact, site_of

MOST_REQUESTS, MOST_DATA_REQUESTS = 200, 60
_MOST_REPEATS = 3
_NOTED = 20

# No forms, popups, dialogs or downloads, in the page or in any frame that it makes.
_SANDBOX = (
    "content-security-policy",
    "sandbox allow-scripts allow-same-origin; form-action 'none'",
)
_NOT_PASSED_ON = {
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "connection",
    "www-authenticate",
}


class Observer:
    """Lets a task see a page's requests, and answer some of them itself."""

    def answer(self, call: Call) -> Response | None:
        """An answer that keeps the request from going out."""
        return None

    def saw(self, call: Call, outcome: Response | Unread) -> Response | None:
        """Told how each request that went to the downloader ended. May stand in for a failure."""
        return None

    def is_satisfied(self) -> bool:
        """If not, a page that has settled is given a few seconds more."""
        return True


class Relay:
    def __init__(
        self, task: Task, policy: Policy, first: Response, observer: Observer, **options: Any
    ) -> None:
        self.document = first
        """The answer that the page on show came from."""
        self.not_loaded: dict[str, str] = {}
        self.failure: BaseException | None = None
        self.last_active = time.monotonic()
        self._task, self._policy, self._observer, self._options = task, policy, observer, options
        self._chromium = task.runtime.chromium
        self._main_frame: str | None = None
        self._answering: set[asyncio.Task[None]] = set()
        self._requests: set[BotRequest] = set()
        self._counts: Counter[object] = Counter()
        self._hops: dict[str | None, int] = {None: -1}

    @property
    def is_busy(self) -> bool:
        return bool(self._requests)

    @property
    def is_waiting_for_pace(self) -> bool:
        return any(request.is_waiting for request in self._requests)

    def paused(self, event: dict[str, Any]) -> None:
        answering = asyncio.create_task(self._answer(Call.from_event(event)))
        self._answering.add(answering)
        answering.add_done_callback(self._answered)

    async def close(self) -> None:
        for answering in self._answering:
            answering.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)

    def _answered(self, answering: asyncio.Task[None]) -> None:
        self._answering.remove(answering)
        if not answering.cancelled():
            self.failure = self.failure or answering.exception()

    async def _answer(self, call: Call) -> None:
        if not (response := await self._response_to(call)):
            # Aborted, unlike other reasons, leaves the page on show if this was a navigation.
            await self._chromium.answer(
                "Fetch.failRequest", requestId=call.id, errorReason="Aborted"
            )
            return
        headers = [
            line for line in responses.header_lines(response) if line[0] not in _NOT_PASSED_ON
        ]
        lines = "\0".join(f"{name}: {value}" for name, value in (*headers, _SANDBOX))
        await self._chromium.answer(
            "Fetch.fulfillRequest",
            requestId=call.id,
            responseCode=response.status,
            responsePhrase="-",
            binaryResponseHeaders=base64.b64encode(lines.encode("latin-1")).decode(),
            body=base64.b64encode(response.body).decode(),
        )

    async def _response_to(self, call: Call) -> Response | None:
        if self._main_frame is None and call.url == self.document.url:
            self._main_frame = call.frame
            return self.document
        if not call.url or self.failure:
            return None
        if local := self._observer.answer(call):
            return _open_to(call, local)
        is_navigation = call.type == "Document" and call.frame == self._main_frame
        policy = self._policy.for_navigation if is_navigation else self._policy.for_page_needs
        if not call.may_leave(policy):
            return _open_to(call, Response(call.url, 204))
        if not call.is_needed or not self._within_limits(call, is_navigation):
            return None

        outcome = await self._download(call, policy, is_navigation)
        stand_in = self._observer.saw(call, outcome)
        if isinstance(outcome, Unread):
            if len(self.not_loaded) < _NOTED:
                self.not_loaded[redact(call.url)] = outcome.reason
            if is_navigation:
                reason = f"a script sends it on to {redact(call.url)}, and {outcome.reason}"
                raise Unread(reason, outcome.status)
            return _open_to(call, stand_in) if stand_in else None
        if is_navigation and not responses.location(outcome):
            self.document = outcome
        return outcome

    async def _download(self, call: Call, policy: Policy, is_navigation: bool) -> Response | Unread:
        assert call.url
        request = BotRequest(
            call.url,
            policy=policy,
            method=call.method,
            headers=call.headers,
            body=call.body,
            **self._options,
        )
        self._requests.add(request)
        try:
            leaves_site = is_navigation and request.site != site_of(self.document.url)
            if leaves_site and self._policy.redirects is not Redirects.ANY:
                raise Unread("it is on another site")
            response = await self._task.runtime.download(request)
            # The script of a challenge must not run: that would be a way around it.
            if call.type == "Document" and (refusal := responses.refusal(response)):
                raise Unread(refusal, response.status)
            if is_navigation and not responses.location(response):
                self._task.page_in(response)
        except Unread as unread:
            return unread
        finally:
            self._requests.remove(request)
            self.last_active = time.monotonic()
        return response

    def _within_limits(self, call: Call, is_navigation: bool) -> bool:
        """Raises `Unread` if the page asks for so much that it cannot be finished."""
        self._hops[call.id] = hops = self._hops.get(call.redirected_from, 0) + 1
        # A page that polls is finished all the same. Only its timestamps differ from call to call.
        same = re.sub(rb"\d{7,}|0\.\d+", b"", f"{call.url} ".encode() + call.body)
        self._counts[same] += 1
        if not is_navigation and (hops > MAX_REDIRECTS or self._counts[same] > _MOST_REPEATS):
            return False
        self._counts.update({"all": 1, "data": call.is_data, "navigation": is_navigation})
        if self._counts["navigation"] > MAX_REDIRECTS:
            raise Unread(f"it never settles: it moves on more than {MAX_REDIRECTS} times")
        if self._counts["data"] > MOST_DATA_REQUESTS:
            raise Unread(f"it never settles: it asks for data more than {MOST_DATA_REQUESTS} times")
        if self._counts["all"] > MOST_REQUESTS:
            raise Unread(f"it needs more than {MOST_REQUESTS} requests")
        return True


def _open_to(call: Call, local: Response) -> Response:
    """Lets the page read an answer that we made up, whichever origin it asked."""
    local.headers.update(
        {
            "Access-Control-Allow-Origin": call.headers.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
            "Access-Control-Allow-Methods": call.headers.get("access-control-request-method", "*"),
            "Access-Control-Allow-Headers": call.headers.get("access-control-request-headers", "*"),
        }
    )
    return local
