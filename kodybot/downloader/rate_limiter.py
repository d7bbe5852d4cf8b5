"""Waits for a request's turn at its site, in this process and among all that share the database."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from hashlib import sha256
from weakref import WeakValueDictionary

from kodybot.downloader.request import BotRequest
from kodybot.errors import AlreadyAsked, OwnFailure, SiteUnavailable, StorageError, Unread
from kodybot.policy import ASSET_GAP, Role
from kodybot.storage import paces
from kodybot.storage.batcher import Batcher
from kodybot.storage.pauses import LONGEST_WAIT
from kodybot.utils.phrases import phrase
from kodybot.utils.times import iso

# Clocks and timers round, and an asset is timed from when it was written, not answered.
_MARGIN = {paces.PAGES: 0.003, paces.ASSETS: 0.015}
_LEASE_MARGIN = 2
# Requests let go per database batch. A busy event loop runs fewer batches, so it is never sent
# more answers than it can read within their deadlines.
_ADMITTED = 100


class Lease:
    """The right to send one request, which is in the ledger by now."""

    def __init__(self, state: Batcher, wanted: paces.LeaseRequest, queue: asyncio.Lock) -> None:
        self.status: int | None = None
        self.is_written = False
        self._state, self._wanted = state, wanted
        self._queue: asyncio.Lock | None = queue
        self._since = _clocks()

    @property
    def age(self) -> float:
        """By the faster clock: the monotonic one stops in a machine that is suspended."""
        return max(now - since for now, since in zip(_clocks(), self._since, strict=True))

    async def claim(self) -> paces.Answer:
        self._since = _clocks()
        return await self._state.run(paces.claim, self._wanted)

    async def time_left(self) -> float:
        """Asked just before the request is written, as the process may have stood still."""
        while (left := self._wanted.lease - self.age) < _LEASE_MARGIN / 2:
            if not await self.renew():
                raise OwnFailure("this process stood still until its turn had passed")
        return left

    def written(self) -> None:
        """An asset's answer may overlap the next request, so its lane is free from here."""
        self.is_written = True
        if self._wanted.lane == paces.ASSETS:
            self.release()

    def renew(self) -> "asyncio.Future[bool]":
        asked, renewing = _clocks(), self._state.run(paces.renew, self._wanted)

        def note(_: object) -> None:
            if not renewing.cancelled() and not renewing.exception() and renewing.result():
                self._since = asked

        renewing.add_done_callback(note)
        return renewing

    def outcome(self, error: str | None) -> paces.Outcome:
        """It ends with the lease at the latest, since another process may have gone on by then."""
        ended = min(time.monotonic(), self._since[0] + self._wanted.lease)
        return paces.Outcome(self._wanted, ended, self.status, error)

    def release(self) -> None:
        if self._queue:
            self._state.submit(paces.release, paces.outcome(self._wanted))
            self._queue.release()
            self._queue = None


class RateLimiter:
    def __init__(self, state: Batcher, task: str, run: str, delay: float) -> None:
        self._state, self._task, self._run, self._delay = state, task, run, delay
        self._queues: WeakValueDictionary[tuple[str, str, str], asyncio.Lock] = (
            WeakValueDictionary()
        )
        self._due: dict[tuple[str, str, str], float] = {}
        self._admission = asyncio.Semaphore(_ADMITTED)

    def wait_at(self, site: str, token: str) -> float:
        """Seconds until the site is due for a page, as far as this process knows."""
        return self._due.get((site, token, paces.PAGES), 0) - time.monotonic()

    @asynccontextmanager
    async def lease(self, request: BotRequest) -> AsyncIterator[Lease]:
        wanted = self._lease_request(request)
        key = (wanted.site, wanted.token, wanted.lane)
        queue = self._queues.setdefault(key, asyncio.Lock())
        await queue.acquire()
        lease, error = Lease(self._state, wanted, queue), None
        try:
            await self._wait_until_granted(request, wanted, lease)
            yield lease
        except Unread as unread:
            lease.status, error = unread.status, unread.reason
            if wanted.ticket and request.policy.once_per and not lease.is_written:
                self._state.submit(paces.not_asked, _name(request))
            raise
        except asyncio.CancelledError:
            error = phrase("the run was stopped before an answer came")
            raise
        except StorageError:
            wanted.ticket = None
            raise
        finally:
            lease.release()
            self._state.submit(paces.complete, lease.outcome(error))
            if wanted.ticket and wanted.lane == paces.PAGES:
                self._due[key] = time.monotonic() + wanted.gap

    async def record_for_vendor(self, request: BotRequest) -> None:
        """The vendor's browsers keep their own pace, and do not carry our name."""
        entry = self._lease_request(request).entry | {"role": "vendor", "user_agent": "", "gap": 0}
        await self._state.run(paces.record, entry | {"site": request.site, "token": request.token})

    async def _wait_until_granted(
        self, request: BotRequest, wanted: paces.LeaseRequest, lease: Lease
    ) -> None:
        wait = self._due.get((wanted.site, wanted.token, wanted.lane), 0) - time.monotonic()
        while True:
            for check in request.before_sending:
                check(request)
            if wait > 0:
                await asyncio.sleep(wait)
                wait = 0
                continue
            async with self._admission:
                answer = await lease.claim()
            if answer.skipped:
                raise AlreadyAsked(answer.skipped)
            if wanted.ticket and await self._still_holds(request, wanted, lease):
                return
            if answer.paused > LONGEST_WAIT:
                until = iso(self._state.database.now() + answer.paused)
                raise SiteUnavailable(f"the site was busy, so it is left alone until {until}")
            wait = answer.wait

    async def _still_holds(
        self, request: BotRequest, wanted: paces.LeaseRequest, lease: Lease
    ) -> bool:
        """A grant that came late, as over a database restart, may have run out or met a block."""
        if lease.age < _LEASE_MARGIN:
            return True
        try:
            if await lease.renew():
                for check in request.before_sending:
                    check(request)
                return True
        except Unread:
            await self._withdraw(request, wanted)
            raise
        await self._withdraw(request, wanted)
        return False

    async def _withdraw(self, request: BotRequest, wanted: paces.LeaseRequest) -> None:
        granted, wanted.ticket = replace(wanted), None
        if request.policy.once_per:
            self._state.submit(paces.not_asked, _name(request))
        await self._state.run(paces.withdraw, granted)

    def _lease_request(self, request: BotRequest) -> paces.LeaseRequest:
        policy = request.policy
        lane = paces.ASSETS if policy.role is Role.ASSET else paces.PAGES
        gap = ASSET_GAP if lane == paces.ASSETS and not policy.gap_covers_assets else request.gap
        gap = max(gap, self._delay)
        to_other_lane = gap if policy.gap_covers_assets else self._delay
        skip_if = request.skip_if
        if policy.once_per:
            skip_if = paces.SkipIf(
                paces.asked_before, (_name(request), policy.once_per.total_seconds())
            )
        return paces.LeaseRequest(
            run=self._run,
            site=request.site,
            token=request.token,
            lane=lane,
            gap=gap + _MARGIN[lane],
            gap_to_other_lane=to_other_lane and to_other_lane + _MARGIN[paces.ASSETS],
            lease=policy.max_seconds + _LEASE_MARGIN,
            skip_if=skip_if,
            entry={
                "bot": policy.bot.published.name,
                "word": policy.word,
                "run": self._run,
                "task": self._task,
                "signed": bool(request.sign),
                "user_agent": request.user_agent,
                "role": policy.role.value,
                "method": request.method,
                "url": request.recorded_url,
                "robots_rule": request.robots_rule,
                "gap": gap,
            },
        )


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.time()


def _name(request: BotRequest) -> str:
    digest = sha256(request.url.encode()).hexdigest()
    return f"{request.token} {request.policy.word} {request.method} {digest}"
