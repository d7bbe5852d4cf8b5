"""Waits for a request's turn at its site, in this process and among all that share the database."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from hashlib import sha256
from weakref import WeakValueDictionary

from kodybot.downloader.request import BotRequest
from kodybot.errors import AlreadyAsked, StorageError, Unread
from kodybot.policy import ASSET_GAP, Role
from kodybot.storage import paces
from kodybot.storage.batcher import Batcher

# Clocks and timers round, and an asset is timed from when it was written, not answered.
_MARGIN = {paces.PAGES: 0.003, paces.ASSETS: 0.015}
_LEASE_MARGIN = 2
# Requests let go per database batch. A busy event loop runs fewer batches, so it is never sent
# more answers than it can read within their deadlines.
_ADMITTED = 32


class Turn:
    """The right to send one request, which is in the ledger by now."""

    def __init__(self, state: Batcher, claim: paces.Claim, queue: asyncio.Lock) -> None:
        self.status: int | None = None
        self._state, self._claim = state, claim
        self._queue: asyncio.Lock | None = queue

    def written(self) -> None:
        """An asset's answer may overlap the next request, so its lane is free from here."""
        if self._claim.lane == paces.ASSETS:
            self.release()

    def release(self) -> None:
        if self._queue:
            self._state.tell(paces.release, paces.outcome(self._claim))
            self._queue.release()
            self._queue = None


class Pacer:
    def __init__(self, state: Batcher, task: str, run: str) -> None:
        self._state, self._task, self._run = state, task, run
        self._queues: WeakValueDictionary[tuple[str, str, str], asyncio.Lock] = (
            WeakValueDictionary()
        )
        self._due: dict[tuple[str, str, str], float] = {}
        self._admission = asyncio.Semaphore(_ADMITTED)

    def wait_at(self, site: str, token: str) -> float:
        """Seconds until the site is due for a page, as far as this process knows."""
        return self._due.get((site, token, paces.PAGES), 0) - time.monotonic()

    @asynccontextmanager
    async def turn(self, request: BotRequest) -> AsyncIterator[Turn]:
        claim = self._claim_for(request)
        key = (claim.site, claim.token, claim.lane)
        queue = self._queues.setdefault(key, asyncio.Lock())
        await queue.acquire()
        turn, error = Turn(self._state, claim, queue), None
        try:
            await self._wait_until_granted(request, claim, key)
            yield turn
        except Unread as unread:
            turn.status, error = unread.status, unread.reason
            raise
        except asyncio.CancelledError:
            error = "the run was stopped before an answer came"
            raise
        except StorageError:
            claim.ticket = None
            raise
        finally:
            turn.release()
            self._state.tell(paces.complete, paces.outcome(claim, turn.status, error))
            if claim.ticket and claim.lane == paces.PAGES:
                self._due[key] = time.monotonic() + claim.gap

    async def record_for_vendor(self, request: BotRequest) -> None:
        """The vendor's browsers keep their own pace, and do not carry our name."""
        entry = self._claim_for(request).entry | {"role": "vendor", "user_agent": "", "gap": 0}
        await self._state.ask(paces.record, entry | {"site": request.site, "token": request.token})

    async def _wait_until_granted(
        self, request: BotRequest, claim: paces.Claim, key: tuple[str, str, str]
    ) -> None:
        wait = self._due.get(key, 0) - time.monotonic()
        while True:
            for check in request.before_sending:
                check(request)
            if wait > 0:
                await asyncio.sleep(wait)
                wait = 0
                continue
            async with self._admission:
                answer = await self._state.ask(paces.claim, claim)
            if answer.needless:
                raise AlreadyAsked(answer.needless)
            if claim.ticket:
                return
            wait = answer.wait

    def _claim_for(self, request: BotRequest) -> paces.Claim:
        policy = request.policy
        lane = paces.ASSETS if policy.role is Role.ASSET else paces.PAGES
        gap = ASSET_GAP if lane == paces.ASSETS and not policy.gap_covers_assets else request.gap
        needless = request.needless
        if policy.once_per:
            digest = sha256(request.url.encode()).hexdigest()
            name = f"{request.token} {policy.word} {request.method} {digest}"
            needless = partial(paces.asked_before, name, policy.once_per.total_seconds())
        return paces.Claim(
            run=self._run,
            site=request.site,
            token=request.token,
            lane=lane,
            gap=gap + _MARGIN[lane],
            gap_to_other_lane=gap + _MARGIN[paces.ASSETS] if policy.gap_covers_assets else 0,
            lease=policy.max_seconds + _LEASE_MARGIN,
            needless=needless,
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
