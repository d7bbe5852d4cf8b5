"""Loads a page in the browser. The task's policy must say `renders=True`."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from kodybot.browser.relay import Observer, Relay
from kodybot.downloader.chromium import find_chromium
from kodybot.errors import Failure, Unread
from kodybot.parsing.document import Document
from kodybot.parsing.shell import is_empty_shell
from kodybot.policy import MB, Policy
from kodybot.storage.locks import locked
from kodybot.tasks.base import Task

if TYPE_CHECKING:
    from playwright.async_api import Page

LONGEST_WITH_WAITS = 300
_QUIET, _PATIENCE, _TICK = 0.3, 5, 0.05
_MOST_ERRORS = 20
_STATE = """[
  document.readyState === "complete",
  window.__pendingTimers === 0 && Boolean(document.body?.innerText.trim()),
]"""


@dataclass
class Rendered:
    page: Document
    """After its scripts have run."""
    status: int
    script_errors: list[str]
    not_loaded: dict[str, str]
    """What the page asked for and did not get, with the reason."""


class BrowserTask(Task):
    """A task that is of no use without the browser."""

    def prepare(self) -> None:
        super().prepare()
        find_chromium(self.runtime.config)


async def render(
    task: Task,
    source: str | Response,
    policy: Policy | None = None,
    observer: Observer | None = None,
    **options: Any,
) -> Rendered:
    """Loads an address, or an answer that the task already has, which is then not asked again.

    Raises `Unread` if the page is not finished. `options`, such as `own_hosts`, go to each request.
    """
    policy = policy or task.policy
    if isinstance(source, str) and policy.bot.browser_is_exclusive:
        # Reading robots.txt need not keep the browser from others.
        await task.check_allowed(source, policy, **options)
    elif isinstance(source, str):
        source = await task.fetch(source, policy.for_browser, **options)
    if not isinstance(source, str):
        task.page_in(source)
    async with _turn(task, policy):
        if isinstance(source, str):
            source = await task.fetch(source, policy.for_browser, **options)
            task.page_in(source)
        return await _load(task, policy, source, observer or Observer(), options)


async def rendered_if_shell(
    task: Task, response: Response, policy: Policy | None = None, **options: Any
) -> Document:
    """The page in an answer, loaded in the browser if it is an empty shell.

    Raises `Unread` as `Task.page_in` does, so a page that refused us never reaches the browser.
    """
    page = task.page_in(response)
    if not is_empty_shell(page):
        return page
    try:
        return (await render(task, response, policy, **options)).page
    except Unread as unread:
        raise Unread(f"it shows nothing without JavaScript, and {unread.reason}") from None


@asynccontextmanager
async def _turn(task: Task, policy: Policy) -> AsyncIterator[None]:
    runtime = task.runtime
    async with runtime.chromium.turn, AsyncExitStack() as stack:
        try:
            await runtime.chromium.start()
        except Failure as failure:
            if isinstance(task, BrowserTask):
                raise
            raise Unread(str(failure)) from None
        if policy.bot.browser_is_exclusive:
            await stack.enter_async_context(locked(runtime.state, "browser"))
        yield


async def _load(
    task: Task, policy: Policy, first: Response, observer: Observer, options: dict[str, Any]
) -> Rendered:
    from playwright.async_api import Error

    relay, errors = Relay(task, policy, first, observer, **options), dict[str, None]()

    def note(error: Error) -> None:
        if len(errors) < _MOST_ERRORS:
            errors[f"{error.name or 'Error'}: {error.message[:300]}"] = None

    try:
        user_agent = task.runtime.user_agent(policy.for_browser)
        async with task.runtime.chromium.page(user_agent, relay.paused) as page:
            page.on("pageerror", note)
            reading = asyncio.create_task(_read(page, relay, observer, policy.max_bytes))
            try:
                html = await _watch(reading, relay, policy.max_seconds)
            finally:
                reading.cancel()
                await relay.close()
    except Error:
        raise Unread("the browser crashed on it") from None
    if not isinstance(html, str):
        raise Unread(f"its scripts made it larger than {policy.max_bytes / MB:g} MB")
    document = Document(html, relay.document.url)
    return Rendered(document, relay.document.status, list(errors), relay.not_loaded)


async def _watch(reading: asyncio.Task[object], relay: Relay, limit: float) -> object:
    """Holds the page to its time limit, leaving out the time that its requests wait for us."""
    started = last = time.monotonic()
    used = 0.0
    while not reading.done() and not relay.failure:
        await asyncio.wait([reading], timeout=_TICK)
        now = time.monotonic()
        used, last = used + (0 if relay.is_waiting_for_pace else now - last), now
        if used > limit:
            raise Unread(f"it did not settle in the browser within {limit:g} s")
        if now - started > LONGEST_WITH_WAITS:
            raise Unread(f"at the site's pace it needs more than {LONGEST_WITH_WAITS} s")
    if relay.failure:
        raise relay.failure
    return reading.result()


async def _read(page: "Page", relay: Relay, observer: Observer, limit: int) -> object:
    await page.add_init_script(_script("timers.js"))
    async with _despite_navigation(page):
        await page.goto(relay.document.url, wait_until="commit", timeout=0)
    relay.last_active = time.monotonic()
    while True:
        await asyncio.sleep(_TICK * 2)
        quiet = time.monotonic() - relay.last_active
        if relay.is_busy or quiet < _QUIET:
            continue
        async with _despite_navigation(page):
            loaded, idle = await page.evaluate(_STATE)
            quiet = 0 if relay.is_busy else time.monotonic() - relay.last_active
            if quiet > _PATIENCE or (
                quiet > _QUIET and loaded and idle and observer.is_satisfied()
            ):
                return await page.evaluate(_script("snapshot.js"), limit)


@asynccontextmanager
async def _despite_navigation(page: "Page") -> AsyncIterator[None]:
    """A script may leave the page in the middle of a call. Only a crash is an error."""
    from playwright.async_api import Error

    try:
        yield
    except Error as error:
        if page.is_closed() or "crashed" in error.message.lower():
            raise


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
