"""The base of every spider: a policy, arguments, and a `visit()` for each address."""

import asyncio
import gc
from abc import abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self, cast

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response, TextResponse
from scrapy.settings import BaseSettings

from kodybot.addon import pin, without_effect
from kodybot.downloader.request import BotRequest, BotResponse
from kodybot.downloader.runtime import Runtime
from kodybot.errors import Excluded, Failure, Unread, WrongCall, where_it_failed
from kodybot.items.base import Item, Skipped
from kodybot.items.findings import SEVERITIES, Finding
from kodybot.items.records import columns_of
from kodybot.parsing.document import Document
from kodybot.policy import Delivery, Policy
from kodybot.policy.schedule import Schedule
from kodybot.storage.batcher import A, Job, R
from kodybot.storage.registry import Entry, entries
from kodybot.storage.robots import Key
from kodybot.tasks import arguments
from kodybot.tasks.jobs import is_a_stop, job, job_started
from kodybot.tasks.keeping import Keeper, Together, already_stored, store_together
from kodybot.tasks.pool import SIZE, Pool
from kodybot.utils import watchdog
from kodybot.web import responses
from kodybot.web.urls import host_of, origin_of, site_of

# A visit starts this long before its site is due, so that its look-ups are done by then.
_HEAD_START = 0.25


class Task(Spider):
    policy: ClassVar[Policy]
    borrows: ClassVar[tuple[Policy, ...]] = ()
    """Other policies that some of its requests go under."""
    schedule: ClassVar[Schedule | None] = None
    may_overlap: ClassVar[bool] = False
    """Whether its scheduled job may start while another is running."""
    stores_results: ClassVar[bool] = True
    withholds: ClassVar[tuple[str, ...]] = ()
    """Fields that are exported, but not stored with the results."""
    needs_addresses: ClassVar[bool] = True
    registered_as: ClassVar[str | None] = None
    """The role in `scrapy sites` whose addresses a call without any is for."""
    how_to_register: ClassVar[str] = ""
    skipped: ClassVar[type[Skipped]] = Skipped
    Arguments: ClassVar[type[arguments.Arguments]] = arguments.Arguments
    args: arguments.Arguments
    """A task that nests its own `Arguments` narrows this: `args: Arguments`."""

    @abstractmethod
    def visit(self, url: str) -> AsyncIterator[Item]:
        """Does the job for one address. Raising `Unread` gives a `skipped` item."""

    async def fetch(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        """The answer, whatever its status. `options` are those of `BotRequest`."""
        request = BotRequest(url, policy=policy or self.policy, **options)
        response = await self.runtime.download(request)
        watchdog.allow_for(len(response.body))
        # Reading it may be costly, so it waits if another page has just held the loop.
        await self.runtime.network.catch_up()
        await watchdog.wait_for_room(len(response.body))
        return response

    async def check_allowed(self, url: str, policy: Policy | None = None, **options: Any) -> None:
        """Raises `Unread` if the address would not be fetched. Only robots.txt may be asked."""
        await self.fetch(url, policy, delivery=Delivery.NOWHERE, **options)

    async def record_for_vendor(self, url: str, policy: Policy | None = None) -> None:
        """Like `check_allowed`, and records in the ledger that the address goes to the vendor."""
        await self.fetch(url, policy, delivery=Delivery.VENDOR)

    async def robots_file(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        """A fresh answer for the robots.txt of an address, for a task that examines it."""
        policy = (policy or self.policy).for_robots_file
        key = Key(origin_of(url), self.runtime.identity(policy.bot).name)
        request = BotRequest(f"{key.origin}/robots.txt", policy=policy, **options)
        return await self.runtime.robots.afresh(key, request)

    def registered(self) -> list[str] | None:
        """The addresses for a call that names none. None if nothing is registered for the task."""
        found = self.registry(self.registered_as) if self.registered_as else []
        return [entry.url for entry in found] or None

    def registry(self, role: str) -> list[Entry]:
        with self.runtime.state.database.reading() as connection:
            return entries(connection, role)

    def page_in(self, response: Response) -> Document:
        """The HTML page in an answer. Raises `Unread` if it holds anything else."""
        status = response.status
        if responses.refusal(response):
            raise responses.unread(response)
        if not 200 <= status < 300 or status == 206:
            error = Excluded if status in responses.GONE else Unread
            raise error(f"it answered {responses.describe(status)}", status)
        if not responses.is_html(response):
            raise Excluded(f"it is not an HTML page ({responses.type_name(response)})", status)
        assert isinstance(response, TextResponse)
        html = response.utf8 if isinstance(response, BotResponse) else response.text
        return Document(html, response.url)

    def __init__(self, **given: Any) -> None:
        super().__init__()
        self.args = self.Arguments.parse(self.name, given)
        addresses = self.args.addresses()
        self.is_scheduled_job = bool(self.schedule) and not addresses.good
        self.failed = False
        self.worst_finding: str | None = None
        self.total = len(addresses.bad)
        self.queues: dict[str, deque[str]] = {}
        self._bad: dict[str, str] = addresses.bad
        self.pool = Pool(self._turn, self.pool_size)
        self.enqueue(addresses.good)

    def enqueue(self, urls: Iterable[str]) -> None:
        """Adds normalised addresses to visit, before the run or from a visit in it."""
        for url in urls:
            self.queues.setdefault(site := site_of(url), deque()).append(url)
            self.pool.add(site)
            self.total += 1

    def queued(self) -> list[str]:
        return [url for queue in self.queues.values() for url in queue]

    def take_queued(self) -> list[str]:
        """Empties the queues, for a task that visits other addresses than those named."""
        named = self.queued()
        self.total -= len(named)
        for queue in self.queues.values():
            queue.clear()
        return named

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        task = super().from_crawler(crawler, *args, **kwargs)
        task.prepare()
        return task

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # CSV takes its columns from the first item unless it is told them all.
        settings.set("FEED_EXPORT_FIELDS", columns_of(cls.item_types()), priority="spider")
        pin(settings)

    @classmethod
    def item_types(cls) -> tuple[type, ...]:
        return (*cls.policy.keeps, cls.skipped)

    @classmethod
    def declared_policies(cls) -> list[Policy]:
        return [each for own in (cls.policy, *cls.borrows) for each in own.implied]

    @cached_property
    def policies(self) -> frozenset[Policy]:
        return frozenset(self.declared_policies())

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime.of(self.crawler)

    @cached_property
    def keeper(self) -> Keeper:
        bot, types = self.policy.bot, self.item_types()
        return Keeper(self.runtime, self.name, bot, types, self.stores_results, self.withholds)

    @property
    def run_id(self) -> str:
        return self.runtime.run_id

    @property
    def token(self) -> str:
        return self.runtime.identity(self.policy.bot).name

    @property
    def reached_fail_on(self) -> bool:
        limit, worst = self.args.fail_on, self.worst_finding
        return bool(limit and worst and SEVERITIES.index(worst) >= SEVERITIES.index(limit))

    def prepare(self) -> None:
        """Finds what would stop the run, before an export file is opened or a request sent."""
        self._warn_of_settings()
        if not self.queues and self.needs_addresses:
            if (registered := self.registered()) is None and not self.schedule:
                also = f" Or register some: {self.how_to_register}" if self.how_to_register else ""
                raise WrongCall(
                    f"{self.name} needs addresses: -a url=ADDRESS or -a urls=FILE.{also}"
                )
            self.enqueue(dict.fromkeys(registered or ()))
        self.runtime.address_filter.require_operator_for(map(host_of, self.queued()))
        self.runtime.state  # noqa: B018
        if any(policy.bot.signed for policy in self.policies):
            self.runtime.signer  # noqa: B018

    def _warn_of_settings(self) -> None:
        names = without_effect(self.settings, self.custom_settings or ())
        names += (name for name in ("start_urls", "allowed_domains") if getattr(self, name, None))
        if self.settings.getpriority("DOWNLOAD_DELAY") and self.runtime.delay < self.policy.gap:
            names.append(f"DOWNLOAD_DELAY below {self.policy.gap:g} s")
        for name in names:
            self.logger.warning("%s has no effect here: see docs/running.md#scrapy-habits.", name)

    async def start(self) -> AsyncIterator[Any]:
        # What exists by now lives as long as the run, so the collector need not look at it again.
        gc.freeze()
        try:
            self.runtime.visits = asyncio.create_task(self._run_as_job())
            await self.runtime.visits
        except Failure as error:
            self.runtime.failure = error
            self.failed = True
        except BaseException as error:
            if is_a_stop(error):
                raise
            self.logger.error("The run failed: %s", where_it_failed(error))
            self.failed = True
        if self.failed:
            raise CloseSpider("failed", error=True)
        return
        yield

    async def _run_as_job(self) -> None:
        alone = self.is_scheduled_job and not self.may_overlap
        async with job(self.runtime, self.name, self.is_scheduled_job, alone) as may_start:
            if may_start:
                await self.crawler.signals.send_catch_log_async(job_started)
                self._stop_if_failed()
                await self.run()
            else:
                self.logger.warning("%s is still running, so it is not started again.", self.name)

    async def run(self) -> None:
        for typed, problem in self._bad.items():
            self.logger.warning("Skipped %r: it is %s.", typed[:200], problem)
            await self.skip(typed, f"it is {problem}")
        # The middleware would refuse these too, but only once closed pages had made room for them.
        most = self.policy.max_pages_per_site
        for queue in self.queues.values():
            beyond = [queue.pop() for _ in range(len(queue) - most)] if most else []
            await self.skip_all(beyond[::-1], f"it is beyond the {most} pages read of one site")
        await self.pool.run()

    def pool_size(self) -> int:
        return SIZE

    async def visit_next(self, site: str) -> bool:
        """Visits the site's next address, and says whether it has more."""
        queue = self.queues[site]
        if queue:
            await self.run_visit(queue.popleft())
        return bool(queue)

    async def run_visit(self, url: str) -> Unread | None:
        """Runs one visit and keeps its items. Whatever goes wrong in it costs that address only."""
        keeping: list[asyncio.Task[None]] = []

        async def visit() -> None:
            # The visit goes on meanwhile, so its parsed pages are freed before the database wait.
            async for item in self.visit(url):
                keeping.append(asyncio.create_task(self.keep(item)))
                if len(keeping) >= SIZE:
                    await asyncio.wait(keeping)
                    keeping.clear()

        unread = await self.attempt(url, visit())
        for each in keeping:
            await asyncio.shield(each)
        if unread:
            await self.skip(url, unread.reason, unread.status)
        self._stop_if_failed()
        return unread

    async def attempt(self, url: str, work: Awaitable[object]) -> Unread | None:
        """Does the work on one address, within the bounds on a page's cost. Says why it failed."""
        try:
            with watchdog.watched():
                await work
        except Unread as unread:
            # Its traceback, or that of its cause, would keep the parsed pages.
            unread.__context__ = None
            return unread.with_traceback(None)
        except BaseException as error:
            if isinstance(error, Failure) or is_a_stop(error):
                raise
            self.failed = True
            self.logger.error("Failed on %s: %s", self.policy.recorded(url), where_it_failed(error))
            return Unread(f"kodybot failed on it ({type(error).__name__}); see the log")
        return None

    def _stop_if_failed(self) -> None:
        if self.runtime.failure:
            raise self.runtime.failure

    async def keep(self, item: Item) -> None:
        """Passes an item through the pipelines and exports. It is stored when this returns."""
        if isinstance(item, Finding) and item.state != "resolved":
            self.worst_finding = max(
                filter(None, (self.worst_finding, item.severity)), key=SEVERITIES.index
            )
        await self.crawler.engine.scraper.start_itemproc_async(item, response=None)

    async def keep_with(
        self, job: Job[A, R], argument: A, items: Sequence[Item] | Callable[[R], Sequence[Item]]
    ) -> R:
        """Runs a storage job, and stores items in its transaction. Then exports them.

        This is how a thing is marked as seen: no kill can leave the mark without the item.
        `items` may be a function of the job's result.
        """
        together = Together(
            self.keeper, job, argument, items if callable(items) else lambda _: items
        )
        result, stored = await self.runtime.state.run(store_together, together)
        token = already_stored.set(True)
        try:
            for item in stored:
                await self.keep(item)
        finally:
            already_stored.reset(token)
        return cast(R, result)

    async def skip(self, url: str, reason: str, status: int | None = None) -> None:
        await self.keep(self.skipped(url=url, reason=reason, status=status))

    async def skip_all(self, urls: list[str], reason: str) -> None:
        for start in range(0, len(urls), SIZE):
            await asyncio.gather(*(self.skip(url, reason) for url in urls[start : start + SIZE]))

    async def _turn(self, site: str) -> float | None:
        if await self.visit_next(site):
            return max(0, self.runtime.rate_limiter.wait_at(site, self.token) - _HEAD_START)
        return None
