"""Reads robots.txt before anything else on an origin, and holds every request to it."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

from scrapy.crawler import Crawler

from kodybot.bots import FailedRobots
from kodybot.errors import AlreadyAsked, Closed, NoAnswer, NotSent, SiteUnavailable, Unread
from kodybot.policy import CrawlDelay, Robots
from kodybot.request import BotRequest
from kodybot.runtime import Component
from kodybot.storage import robots as stored
from kodybot.storage.database import Transaction
from kodybot.web.addresses import origin_of
from kodybot.web.answers import GONE, describe, is_challenge
from kodybot.web.robots import Rules

# A request may wait for its turn after it is checked, so both stop short of what is promised.
ANSWER_KEPT = 24 * 3600 - 300
FAILURE_KEPT = 240
LONGEST_CRAWL_DELAY = 60
_REMEMBERED = 20_000


@dataclass(frozen=True)
class Reading:
    expires: float
    rules: Rules = field(default_factory=Rules)
    without_rule: str = "no rule matches"
    failure: str | None = None


class RobotsMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._readings: dict[stored.Key, Reading] = {}
        self._readers: WeakValueDictionary[stored.Key, asyncio.Lock] = WeakValueDictionary()

    async def process_request(self, request: BotRequest) -> None:
        policy = request.policy
        if policy.robots is Robots.IGNORE:
            request.robots_rule = "does not apply"
            return
        if policy.robots is Robots.OWNER and request.on_own_host:
            request.robots_rule = "not obeyed, on the owner's mandate"
            return

        reading = await self._reading(request)
        if reading.failure:
            if policy.bot.failed_robots is FailedRobots.CLOSES_SITE:
                raise SiteUnavailable(
                    f"robots.txt could not be read ({reading.failure}), "
                    "so the site is left alone until it answers"
                )
            request.robots_rule = f"unreadable ({reading.failure})"
            return
        rule = reading.rules.deciding_rule(request.url)
        if rule and not rule.allows:
            what = f"the redirect's target {request.recorded_url}" if request.hops else "it"
            raise Closed(f"robots.txt closes {what} to {request.token} ({rule})")
        request.robots_rule = str(rule or reading.without_rule)
        request.gap = max(request.gap, _delay(policy.crawl_delay, reading.rules.crawl_delay))

    async def _reading(self, request: BotRequest) -> Reading:
        key = stored.Key(origin_of(request.url), request.token)
        if reading := self._fresh(key):
            return reading
        async with self._readers.setdefault(key, asyncio.Lock()):
            reading = self._fresh(key) or await self._load(key) or await self._fetch(key, request)
            if len(self._readings) >= _REMEMBERED:
                self._readings.clear()
            self._readings[key] = reading
            return reading

    def _fresh(self, key: stored.Key) -> Reading | None:
        reading = self._readings.get(key)
        return reading if reading and reading.expires > self.runtime.now() else None

    async def _load(self, key: stored.Key) -> Reading | None:
        copy = await self.runtime.state.ask(stored.load, key)
        reading = _from_copy(copy) if copy else None
        return reading if reading and reading.expires > self.runtime.now() else None

    async def _fetch(self, key: stored.Key, cause: BotRequest) -> Reading:
        """Failures are not stored, so the next run asks again at once."""
        started, policy = self.runtime.now(), cause.policy
        request = BotRequest(f"{key.origin}/robots.txt", policy=policy.for_robots_file)
        request.gap = cause.gap
        request.needless = partial(_stored_since, key, started - ANSWER_KEPT)
        try:
            response = await self.crawler.engine.download_async(request)
        except AlreadyAsked:
            return await self._load(key) or await self._fetch(key, cause)
        except (NotSent, NoAnswer) as error:
            if not request.sent:
                raise
            return Reading(self.runtime.now() + FAILURE_KEPT, failure=error.reason)
        except Unread as error:
            status, body, challenged = error.status or 0, b"", False
        else:
            status, body, challenged = response.status, response.body, is_challenge(response)

        if policy.bot.failed_robots is FailedRobots.CLOSES_SITE:
            failed = status == 429 or status >= 500
        else:
            failed = challenged or not (200 <= status < 300 or status in GONE)
        if failed:
            answer = "a bot challenge" if challenged else describe(status)
            return Reading(self.runtime.now() + FAILURE_KEPT, failure=f"it answered {answer}")
        copy = stored.Copy(started, status, Rules.parse(body if status < 300 else b"", key.token))
        self.runtime.state.tell(stored.save, (key, copy))
        return _from_copy(copy)


def _stored_since(key: stored.Key, moment: float, tx: Transaction) -> str | None:
    [copy] = stored.load(tx, [key])
    return "another run has just read it" if copy and copy.fetched_at > moment else None


def _from_copy(copy: stored.Copy) -> Reading:
    expires = copy.fetched_at + ANSWER_KEPT
    if copy.status >= 300:
        return Reading(expires, without_rule=f"no file ({copy.status})")
    return Reading(expires, copy.rules)


def _delay(mode: CrawlDelay, seconds: float) -> float:
    if mode is CrawlDelay.IGNORE:
        return 0
    if mode is CrawlDelay.UP_TO_10:
        return min(seconds, 10)
    if seconds > LONGEST_CRAWL_DELAY:
        raise SiteUnavailable(
            f"robots.txt asks for a Crawl-delay of {seconds:g} s, "
            f"and we wait {LONGEST_CRAWL_DELAY} s at most"
        )
    return seconds
