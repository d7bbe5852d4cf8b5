"""What the parts of one crawl share. Each is opened on first use and closed with the engine."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from kodybot.config import Config
from kodybot.downloader.address_filter import AddressFilter
from kodybot.downloader.direct import DirectDownloader
from kodybot.downloader.own_network import OwnNetwork
from kodybot.downloader.rate_limiter import RateLimiter
from kodybot.downloader.request import BotRequest
from kodybot.downloader.robots import RobotsReader
from kodybot.errors import Ending, Failure, SiteUnavailable, WrongCall
from kodybot.policy import Policy
from kodybot.storage.batcher import Batcher
from kodybot.storage.blocks import Blocklist
from kodybot.storage.database import Database
from kodybot.storage.ledger import answered_lately
from kodybot.storage.opening import open_index, open_state

if TYPE_CHECKING:
    from kodybot.downloader.chromium import Chromium
    from kodybot.web.signatures import Signer

# Seconds between transactions. The first adds to every gap; the second makes FTS5 write fewer,
# larger segments, and is hidden in the gap.
_STATE_INTERVAL, _INDEX_INTERVAL = 0.025, 0.3
# A request is checked against robots.txt before it waits, and a copy has this long to spare.
_LONGEST_DELAY = 300


class Runtime:
    def __init__(self, crawler: Crawler) -> None:
        self.config = Config.load()
        self.identity = cache(self.config.identity)
        self.address_filter = AddressFilter(self.config)
        self.left_sites: set[tuple[str, str]] = set()
        """Each (site, token) that this run has promised to send nothing more to."""
        self.network = OwnNetwork(
            self.address_filter, lambda: self.state.run(answered_lately, None)
        )
        self.failing_since: dict[str, float] = {}
        """By site, for `second_look`."""
        self.failure: Failure | None = None
        """What stopped the run, such as a write that failed while nobody was waiting for it."""
        self.visits: asyncio.Future[None] | None = None
        self.run_id = secrets.token_hex(8)
        self.job_id: str | None = None
        """scrapyd's."""
        self.records_run = self.gave_way = False
        self._crawler = crawler
        self._task: str = crawler.spidercls.name
        self._opened: list[Batcher] = []
        crawler.signals.connect(self.close, signals.engine_stopped)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        if "kodybot" not in vars(crawler):
            vars(crawler)["kodybot"] = cls(crawler)
        runtime: Self = vars(crawler)["kodybot"]
        return runtime

    @cached_property
    def state(self) -> Batcher:
        return self._batcher(open_state(self.config), _STATE_INTERVAL)

    @cached_property
    def index(self) -> Batcher:
        # The frontier says which pages it has, so a power cut must not leave it behind that.
        return self._batcher(open_index(self.config), _INDEX_INTERVAL, durable=True)

    @cached_property
    def delay(self) -> float:
        """DOWNLOAD_DELAY: the least gap before any request, where that is above the policy's."""
        with suppress(TypeError, ValueError):
            seconds = self._crawler.settings.getfloat("DOWNLOAD_DELAY")
            if 0 <= seconds <= _LONGEST_DELAY:
                return seconds
        raise WrongCall(f"DOWNLOAD_DELAY is a number of seconds, from 0 to {_LONGEST_DELAY}.")

    @cached_property
    def blocks(self) -> Blocklist:
        return Blocklist(self.state.database)

    @cached_property
    def rate_limiter(self) -> RateLimiter:
        return RateLimiter(self.state, self._task, self.run_id, self.delay)

    @cached_property
    def download(self) -> Callable[[BotRequest], Awaitable[Response]]:
        downloader = self._crawler.engine.downloader
        assert isinstance(downloader, DirectDownloader)
        return downloader.download

    @cached_property
    def robots(self) -> RobotsReader:
        return RobotsReader(self.state, self.download)

    @cached_property
    def signer(self) -> "Signer":
        from kodybot.storage.keys import Keys
        from kodybot.web.signatures import Signer

        as_dictionary = self.config.signature_agent_form == "dictionary"
        return Signer(Keys(self.config).current(), as_dictionary)

    @cached_property
    def chromium(self) -> "Chromium":
        from kodybot.downloader.chromium import Chromium

        return Chromium(self.config)

    def user_agent(self, policy: Policy) -> str:
        own = policy.bot.user_agent(self.identity(policy.bot), policy.word)
        ordinary = policy.in_browser and policy.bot.browser_looks_ordinary
        return f"{self.chromium.user_agent} {own}" if ordinary else own

    def refuse_if_left(self, site: str, token: str) -> None:
        if (site, token) in self.left_sites:
            reason = "the site answered 429 (busy), so this run leaves it alone"
            raise SiteUnavailable(reason, ending=Ending.REFUSED)

    def now(self) -> float:
        return self.state.database.now()

    async def close(self) -> None:
        # The engine cancels the visits without waiting for them to give back what they hold.
        if self.visits and not self.visits.done():
            await asyncio.wait([self.visits])
        if "chromium" in vars(self):
            await self.chromium.close()
        while self._opened:
            await self._opened.pop().close()

    def _batcher(self, database: Database, interval: float, durable: bool = False) -> Batcher:
        self._opened.append(Batcher(database, interval, self._note, durable))
        return self._opened[-1]

    def _note(self, error: Failure) -> None:
        self.failure = self.failure or error


class Component:
    """A middleware, pipeline or extension that needs the crawl it is part of."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime.of(self.crawler)
