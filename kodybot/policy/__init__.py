"""What a request may do. A task declares it, middlewares enforce it, the ledger records it."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, Flag, auto
from functools import cached_property
from urllib.parse import unquote

from kodybot.policy import bots
from kodybot.policy.bots import Bot
from kodybot.web.private_paths import MENTIONS_PRIVATE
from kodybot.web.responses import HTML
from kodybot.web.robots import MAX_BYTES as ROBOTS_BYTES
from kodybot.web.urls import redact

MB = 1_000_000
MAX_REDIRECTS = 10
DEFAULT_GAP = 1.0
ASSET_GAP = 0.25
ANY_TYPE = ("",)
NO_BODY = ()

_BROWSER_HEADERS = ("Cookie", "Origin", "Referer", "X-*")
_NOT_CART_OR_LOGIN = rf"(?i)(?!.*(?:{MENTIONS_PRIVATE})).*"


class Role(Enum):
    """What a request is for. Assets have a lane of their own; the others share one."""

    PAGE = "page"
    ASSET = "asset"
    ROBOTS = "robots.txt"
    CONTROL = "control file"
    """A sitemap, tdmrep.json or the like: paced as a page, but not counted as one."""
    CERTIFICATE = "certificate"


class Delivery(Enum):
    """Where a request goes once the middlewares and the address guard have let it through."""

    SITE = auto()
    VENDOR = auto()
    """Into the ledger only: the task then hands the address to its vendor."""
    NOWHERE = auto()
    """The task only wanted to know whether it would be sent."""


class Robots(Enum):
    OBEY = auto()
    OWNER = auto()
    """Not obeyed on the hosts of the store that gave the mandate, and obeyed everywhere else."""
    IGNORE = auto()


class CrawlDelay(Enum):
    IGNORE = auto()
    UP_TO_10 = auto()
    """More than 10 s counts as 10."""
    ANY = auto()
    """Never shortened. Where it is too long to wait for, the site is left unread."""


class Redirects(Enum):
    NONE = auto()
    SAME_SITE = auto()
    ANY = auto()


class Busy(Flag):
    """What follows a busy answer."""

    GO_ON = 0
    LEAVE_SITE = auto()
    """After a 429, nothing more goes to the site in this run."""
    WAIT_ONCE = auto()
    """429 or 503 with Retry-After: the site is paused, within the caps, and asked once more."""
    BACK_OFF = auto()
    """429 or 503: the site is left alone for its Retry-After, and for longer each time."""
    TRY_AGAIN = auto()
    """After backing off from a 503 with a short Retry-After, the address is asked once more."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Policy:
    bot: Bot
    word: str | None = None
    """The task's word in User-Agent."""
    role: Role = Role.PAGE
    purpose: str = ""
    """For the bot page, what a borrowed policy's requests are: "feeds", say."""
    robots: Robots = Robots.OBEY
    crawl_delay: CrawlDelay = CrawlDelay.IGNORE
    gap: float = DEFAULT_GAP
    """Seconds from the end of one answer to the next request, per token and site."""
    gap_covers_assets: bool = False
    """The promise is per request, not per page, so the asset lane keeps the same distance."""
    when_busy: Busy = Busy.GO_ON
    redirects: Redirects = Redirects.ANY
    post_paths: str | None = None
    """A regular expression for the paths that may get a POST. All else is GET or HEAD."""
    extra_headers: tuple[str, ...] = ()
    """Headers that the task may set, such as Cookie or X-*. They never leave their origin."""
    reads: tuple[str, ...] = HTML
    """Prefixes of the media types whose bodies are downloaded."""
    max_bytes: int = 10 * MB
    max_seconds: float = 30
    max_pages_per_site: int | None = None
    """In one run, under this word. Redirect hops, second tries and robots.txt are not pages."""
    max_requests_per_site: int | None = None
    """In one run, counting everything."""
    once_per: timedelta | None = None
    """How long until the same method and address may be asked again under this word."""
    ledger_query: bool = True
    renders: bool = False
    """Whether the task may load pages in the browser."""
    in_browser: bool = False
    keeps: tuple[type, ...] = ()
    """The item types that the task may produce, besides `Skipped`."""

    def but(self, **changes: object) -> "Policy":
        return replace(self, **changes)  # type: ignore[arg-type]

    def allows(self, method: str, path: str) -> bool:
        if method == "POST" and self.post_paths:
            return bool(re.fullmatch(self.post_paths, unquote(path), re.DOTALL))
        return method in ("GET", "HEAD")

    def recorded(self, url: str) -> str:
        """An address as the ledger and the log may show it."""
        return redact(url if self.ledger_query else url.partition("?")[0])

    @cached_property
    def implied(self) -> tuple["Policy", ...]:
        """This policy, and those of the requests that it causes."""
        browser = (
            (self.for_browser, self.for_navigation, self.for_page_needs) if self.renders else ()
        )
        caused = (each for cause in (self, *browser) for each in (cause, cause.for_robots_file))
        return tuple(each for cause in caused for each in (cause, cause.for_issuers))

    @cached_property
    def for_browser(self) -> "Policy":
        """The policy of a page that is fetched for the browser."""
        return self.but(in_browser=True, reads=HTML, post_paths=None, extra_headers=())

    @cached_property
    def for_navigation(self) -> "Policy":
        """The policy of a page that a script goes on to. The browser follows redirects itself."""
        return self.for_browser.but(redirects=Redirects.NONE, extra_headers=_BROWSER_HEADERS)

    @cached_property
    def for_page_needs(self) -> "Policy":
        """The policy of a loaded page's scripts, styles, frames and data."""
        posts = _NOT_CART_OR_LOGIN if self.bot.browser_may_post else None
        return self.for_navigation.but(role=Role.ASSET, reads=ANY_TYPE, post_paths=posts)

    @cached_property
    def for_robots_file(self) -> "Policy":
        """The policy of the robots.txt request that this one causes."""
        return Policy(
            bot=self.bot,
            word=self.word,
            role=Role.ROBOTS,
            robots=Robots.IGNORE,
            gap=self.gap,
            gap_covers_assets=self.gap_covers_assets,
            when_busy=self.when_busy,
            reads=ANY_TYPE,
            max_bytes=ROBOTS_BYTES,
            max_seconds=self.max_seconds,
            max_requests_per_site=self.max_requests_per_site,
        )

    @cached_property
    def for_issuers(self) -> "Policy":
        """The policy of the request for a certificate that a server has left out."""
        return self.for_robots_file.but(role=Role.CERTIFICATE, max_bytes=64_000)


# Each bot's ground rules. A task's policy is one of these, `but` what its own row says.
KODY = Policy(bot=bots.KODYBOT)
CODAI = Policy(
    bot=bots.CODAI_CRAWLER,
    crawl_delay=CrawlDelay.UP_TO_10,
    gap_covers_assets=True,
    when_busy=Busy.BACK_OFF | Busy.LEAVE_SITE,
    max_bytes=3 * MB,
    max_seconds=10,
)
TODAS = Policy(bot=bots.TODASBOT, when_busy=Busy.WAIT_ONCE)
