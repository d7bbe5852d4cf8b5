"""A task that crawls whole sites into the index, from a frontier in the database."""

import asyncio
import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import PositiveInt
from scrapy.http import Response

from kodybot.errors import Closed, Excluded, NotSent, Unread, WrongCall
from kodybot.inputs import arguments
from kodybot.reading.document import Document
from kodybot.search import index
from kodybot.storage import frontier
from kodybot.storage.frontier import Entry, Visited
from kodybot.tasks.base import Task
from kodybot.tasks.discovery import Discovery
from kodybot.tasks.pool import SIZE
from kodybot.web.addresses import host_of, redact, site_of
from kodybot.web.answers import header

REVISIT, RETRY = 24 * 3600, 3600

_VALIDATOR = re.compile(r"[ -~]{1,200}").fullmatch


@dataclass
class Trail:
    """One visit: the address that was taken, then each one that it redirected to."""

    entries: list[Entry]
    named: bool
    validators: tuple[str | None, str | None] = (None, None)
    unchanged: bool = False
    links: list[str] = field(default_factory=list)


class FrontierTask(Task):
    stores_results = False
    needs_addresses = False

    class Arguments(arguments.Arguments):
        max_pages: PositiveInt | None = None

    async def fetch_if_changed(self, url: str) -> Response:
        """The page's answer, which is 304 if the last one still holds."""
        trail = self._trails[url]
        headers, steer = _conditions(trail.entries[0]), partial(self._steer, trail)
        response = await self.fetch(url, headers=headers, steer=steer)
        trail.unchanged = response.status == 304
        if trail.unchanged and not _conditions(trail.entries[-1]):
            raise Unread("it answered 304 to a request that was not conditional", 304)
        return response

    def remember(self, url: str, response: Response) -> None:
        """Makes the next visit conditional on this answer."""
        trail = self._trails[url]
        if trail.unchanged:
            trail.validators = (trail.entries[-1].etag, trail.entries[-1].last_modified)
        else:
            trail.validators = (_validator(response, "ETag"), _validator(response, "Last-Modified"))

    def follow(self, url: str, page: Document) -> None:
        self._trails[url].links = self._discovery.new_links(page)

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.total = 0
        self._started = 0.0
        self._seeds: list[str] = []
        self._pages_left: int | None = self.args.max_pages
        self._trails: dict[str, Trail] = {}
        self._discovery = Discovery()

    def prepare(self) -> None:
        if not self.queues:
            self._seeds = [entry.url for entry in self.registry("seed")]
        super().prepare()
        self.runtime.index  # noqa: B018
        if not self.queues:
            with self.runtime.state.database.reading() as connection:
                known = self._seeds + frontier.some_addresses(connection)
            if not known:
                raise WrongCall(f"{self.name} knows no site yet: -a url=ADDRESS or -a urls=FILE.")
            self.runtime.guard.require_operator_for(map(host_of, known))

    def pool_size(self) -> int:
        return SIZE if self._pages_left is None else min(SIZE, self._pages_left)

    async def run(self) -> None:
        state = self.runtime.state
        # What this run visits comes due after this moment, so the run ends.
        self._started = self.runtime.now()
        for site, queue in self.queues.items():
            state.tell(frontier.add, (site, list(queue)))
        await asyncio.gather(*(state.ask(frontier.add, (site_of(s), [s])) for s in self._seeds))
        if not self.queues:
            for site in await state.ask(frontier.due_sites, self._started):
                self.pool.add(site)
        renewing = asyncio.create_task(self._renew_holds())
        try:
            await super().run()
        finally:
            renewing.cancel()
        unvisited = [url for queue in self.queues.values() for url in queue]
        await self.skip_all(unvisited, "max_pages was reached; it stays in the frontier")

    async def take_turn(self, site: str) -> bool:
        state, queue = self.runtime.state, self.queues.get(site)
        if named := bool(queue):
            assert queue
            entry = await self._take(queue.popleft(), even_if_not_due=True)
        else:
            entry = await state.ask(frontier.take_next, (site, self._started))
        if entry:
            more = await self._attend_trail(Trail([entry], named))
        elif more := await state.ask(frontier.has_due, (site, self._started)):
            # Another process holds what is due. It will finish it, or its hold will run out.
            await asyncio.sleep(1)
        return bool(queue) or (more and (site, self.token) not in self.runtime.left_sites)

    async def _attend_trail(self, trail: Trail) -> bool:
        state, url = self.runtime.state, trail.entries[0].url
        self._trails[url] = trail
        try:
            unread = await self.attend(url)
            *hops, last = trail.entries
            gone = trail.entries if isinstance(unread, Closed | Excluded) else hops
            if gone:
                await self.runtime.index.ask(index.remove, [entry.url for entry in gone])
        except BaseException:
            for entry in trail.entries:
                state.tell(frontier.give_back, entry.id)
            raise
        finally:
            del self._trails[url]
        if self._pages_left and (hops or not isinstance(unread, NotSent)):
            self._pages_left -= 1
        visits = [
            Visited(entry.id, REVISIT, None, None, f"it redirects to {redact(target.url)}")
            for entry, target in zip(hops, trail.entries[1:], strict=True)
        ]
        visits.append(_outcome(last, trail, unread))
        site, final_site = site_of(url), site_of(last.url)
        # Only now that the index has the page: a kill in between costs a download, not the page.
        report = frontier.Report(site, self._started, visits, (final_site, trail.links))
        more = await state.ask(frontier.finish, report)
        if final_site != site:
            self.pool.add(final_site)
        return more

    async def _steer(self, trail: Trail, target: str) -> dict[str, str]:
        """Lets a redirect through if its target is part of the crawl, and is not visited twice."""
        site = site_of(target)
        if not trail.named and site != site_of(trail.entries[0].url):
            raise Excluded(f"it redirects to another site: {redact(target)}")
        if not (entry := await self._take(target, even_if_not_due=trail.named)):
            raise Excluded(f"it redirects to {redact(target)}, which is crawled under that address")
        trail.entries.append(entry)
        return _conditions(entry)

    async def _take(self, url: str, even_if_not_due: bool) -> Entry | None:
        due_by = None if even_if_not_due else self._started
        return await self.runtime.state.ask(frontier.take, (site_of(url), url, due_by))

    async def _renew_holds(self) -> None:
        while True:
            await asyncio.sleep(frontier.HOLD / 3)
            for trail in self._trails.values():
                for entry in trail.entries:
                    self.runtime.state.tell(frontier.renew, entry.id)


def _outcome(entry: Entry, trail: Trail, unread: Unread | None) -> Visited:
    if not unread:
        return Visited(
            entry.id, REVISIT, *trail.validators, entry.reason if trail.unchanged else None
        )
    if isinstance(unread, Closed | Excluded):
        return Visited(entry.id, REVISIT, *trail.validators, unread.reason)
    # A passing failure changes nothing but when the page is tried again.
    due_in = 0 if isinstance(unread, NotSent) else RETRY
    return Visited(entry.id, due_in, entry.etag, entry.last_modified, entry.reason)


def _conditions(entry: Entry) -> dict[str, str]:
    headers = {"If-None-Match": entry.etag, "If-Modified-Since": entry.last_modified}
    return {name: value for name, value in headers.items() if value}


def _validator(response: Response, name: str) -> str | None:
    value = header(response, name)
    return value if _VALIDATOR(value) else None
