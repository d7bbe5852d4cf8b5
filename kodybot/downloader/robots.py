"""Gets each origin's robots.txt once, from memory, the database or the site."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.errors import (
    AlreadyAsked,
    DownloadFailed,
    Ending,
    NotSent,
    OwnFailure,
    Stalled,
    Unread,
)
from kodybot.policy import Policy
from kodybot.policy.bots import Bot, FailedRobots
from kodybot.storage import robots as stored
from kodybot.storage.batcher import Batcher
from kodybot.storage.paces import SkipIf
from kodybot.storage.transaction import Transaction
from kodybot.utils.phrases import phrase
from kodybot.web.responses import GONE, describe, ending, is_challenge
from kodybot.web.robots import Rules

# A request may wait for its turn after it is checked, so both stop short of what is promised.
ANSWER_KEPT = 24 * 3600 - 300
FAILURE_KEPT = 240
_CLOCK_SLACK = 60
_REMEMBERED = 20_000


@dataclass(frozen=True)
class RobotsState:
    expires: float
    rules: Rules = field(default_factory=Rules)
    without_rule: str = "no rule matches"
    failure: str | None = None
    ending: Ending = Ending.ANSWERED


class RobotsReader:
    def __init__(
        self, state: Batcher, download: Callable[[BotRequest], Awaitable[Response]]
    ) -> None:
        self._state, self._download, self._now = state, download, state.database.now
        self._readings: dict[stored.Key, RobotsState] = {}
        self._readers: WeakValueDictionary[stored.Key, asyncio.Lock] = WeakValueDictionary()

    def known(self, key: stored.Key) -> RobotsState | None:
        """What this run has read, while that holds."""
        return self._fresh(self._readings.get(key))

    async def reading(self, key: stored.Key, policy: Policy, gap: float = 0) -> RobotsState:
        """What the origin says to the token. If it must be asked, that is under `policy`."""
        if reading := self.known(key):
            return reading
        async with self._readers.setdefault(key, asyncio.Lock()):
            while not (reading := self.known(key) or await self._load(key)):
                request = BotRequest(f"{key.origin}/robots.txt", policy=policy.for_robots_file)
                request.gap = max(request.gap, gap)
                request.skip_if = SkipIf(_is_stored, key)
                try:
                    await self.afresh(key, request)
                except AlreadyAsked:
                    continue
                except Unread as unread:
                    if not request.sent or unread.ending is Ending.WE_FAILED:
                        raise
            return reading

    async def afresh(self, key: stored.Key, request: BotRequest) -> Response:
        """Sends a request for the file, whatever is known, and goes by its answer from now on."""
        started, bot = self._now(), request.policy.bot
        try:
            response = await self._download(request)
        except (OwnFailure, Stalled):
            raise
        except (NotSent, DownloadFailed) as error:
            if request.sent:
                self._fail(key, error.reason, ending(error))
            raise
        except Unread as error:
            self._learn(key, bot, started, Response(request.url, error.status or 0))
            raise
        self._learn(key, bot, started, response)
        return response

    def _learn(self, key: stored.Key, bot: Bot, started: float, response: Response) -> None:
        status, challenged = response.status, is_challenge(response)
        if bot.failed_robots is FailedRobots.CLOSES_SITE:
            failed = status == 429 or status >= 500
        else:
            failed = challenged or not (200 <= status < 300 or status in GONE)
        if failed:
            what = phrase("a bot challenge") if challenged else describe(status)
            self._fail(key, f"it answered {what}", ending(response))
        elif challenged:
            # Like any answer without the file, but the next run may get through.
            self._remember(
                key, RobotsState(started + FAILURE_KEPT, without_rule="no file (challenge)")
            )
        else:
            body = response.body if status < 300 else b""
            copy = stored.CachedRobots(
                started, status, Rules.parse(body, key.token, bot.reads_sitemaps)
            )
            self._state.submit(stored.save, (key, copy))
            self._remember(key, _from_copy(copy))

    def _fail(self, key: stored.Key, failure: str, how: Ending) -> None:
        """Not stored, so the next run asks again at once."""
        self._remember(key, RobotsState(self._now() + FAILURE_KEPT, failure=failure, ending=how))

    def _remember(self, key: stored.Key, reading: RobotsState) -> None:
        if len(self._readings) >= _REMEMBERED:
            self._readings.clear()
        self._readings[key] = reading

    def _fresh(self, reading: RobotsState | None) -> RobotsState | None:
        if not reading:
            return None
        # One that would last longer is from before the clock was set back.
        longest = (FAILURE_KEPT if reading.failure else ANSWER_KEPT) + _CLOCK_SLACK
        return reading if 0 < reading.expires - self._now() <= longest else None

    async def _load(self, key: stored.Key) -> RobotsState | None:
        copy = await self._state.run(stored.load, key)
        if reading := self._fresh(_from_copy(copy) if copy else None):
            self._remember(key, reading)
        return reading


def _is_stored(tx: Transaction, keys: list[stored.Key]) -> list[str | None]:
    return [
        "another run has just read it"
        if copy and -_CLOCK_SLACK / 2 < tx.now - copy.fetched_at < ANSWER_KEPT - 60
        else None
        for copy in stored.load(tx, keys)
    ]


def _from_copy(copy: stored.CachedRobots) -> RobotsState:
    expires = copy.fetched_at + ANSWER_KEPT
    if copy.status >= 300:
        return RobotsState(expires, without_rule=f"no file ({copy.status})")
    return RobotsState(expires, copy.rules)
