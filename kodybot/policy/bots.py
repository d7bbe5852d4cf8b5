"""The bots: their published names, and what each makes of a robots.txt it did not get."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple


class Identity(NamedTuple):
    """Who a bot says it is. `name` is also its robots.txt token."""

    name: str
    page: str
    contact: str | None = None
    signature_agent: str | None = None


class FailedRobots(Enum):
    """The reading of a robots.txt request that gave no file."""

    CLOSES_SITE = "5xx, 429 or no answer closes the site; any other answer is an empty file"
    OPENS_SITE = "404 is an empty file; after any other failure the page is read too"


@dataclass(frozen=True)
class Bot:
    published: Identity
    failed_robots: FailedRobots
    signed: bool = False
    reads_sitemaps: bool = False
    """Whether its stored copy of robots.txt also holds the Sitemap lines."""
    word_goes: Literal["first", "last"] = "last"
    browser_looks_ordinary: bool = False
    """In the browser, its name comes after Chrome's own User-Agent."""
    browser_may_post: bool = False
    browser_is_exclusive: bool = False
    """It loads one page at a time, over all processes."""

    def user_agent(self, identity: Identity, word: str | None) -> str:
        parts = [f"+{identity.page}", identity.contact]
        parts.insert(0 if self.word_goes == "first" else 1, word)
        return f"{identity.name}/1.0 ({'; '.join(filter(None, parts))})"


def _codai(name: str, reads_sitemaps: bool = False) -> Bot:
    identity = Identity(name, "https://codai.ro", "hello@codai.ro")
    return Bot(identity, FailedRobots.CLOSES_SITE, reads_sitemaps=reads_sitemaps)


def _todas(name: str, failed_robots: FailedRobots) -> Bot:
    identity = Identity(name, "https://todas.se/robotar", signature_agent="https://portal.todas.se")
    return Bot(
        identity,
        failed_robots,
        signed=True,
        word_goes="first",
        browser_looks_ordinary=True,
        browser_may_post=True,
        browser_is_exclusive=True,
    )


KODYBOT = Bot(Identity("KodyBot", "https://trykody.ai/bot"), FailedRobots.CLOSES_SITE)
CODAI_CRAWLER = _codai("codai-crawler", reads_sitemaps=True)
CODAI_SEARCH = _codai("codai-search")
CODAI_FETCH = _codai("codai-fetch")
TODASBOT = _todas("TodasBot", FailedRobots.OPENS_SITE)
TODAS_DATA_STUDY = _todas("TodasDatastudie", FailedRobots.CLOSES_SITE)

BOTS = (KODYBOT, CODAI_CRAWLER, CODAI_SEARCH, CODAI_FETCH, TODASBOT, TODAS_DATA_STUDY)
