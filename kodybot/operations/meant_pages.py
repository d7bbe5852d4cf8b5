"""Which stored pages a removal request means, and whether a block would leave any of them."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from difflib import get_close_matches
from functools import cache
from urllib.parse import unquote

from sqlalchemy import select

from kodybot.config import Config
from kodybot.operations import removal
from kodybot.storage import blocks
from kodybot.storage.blocks import Block, Blocks
from kodybot.storage.database import Database
from kodybot.storage.notices import Notice
from kodybot.storage.opening import open_index
from kodybot.storage.tables.codai import frontier, pages
from kodybot.storage.tables.core import results
from kodybot.utils.terminal import count
from kodybot.web.canonical import page_key
from kodybot.web.urls import BadAddress, from_user, normalise, path_of, resolve, site_of

# What the sentence around an address leaves at its end: punctuation, quotes, unseen characters.
# Three full stops are not among them, as they stand for something that was left out.
_LEFTOVER = re.compile(
    r"(?:(?<!\.\.)\.|[,;:!?)\]}']|%(?:2[02]|3E|60|7D|C2%(?:A0|BB)|E2%80%(?:8[B-F]|9[89CD])|EF%BB%BF))$"
)
_BETWEEN_ADDRESSES = re.compile(
    r"""[\s<>"„“«\[|]+|[,;](?=[\w-]+\.\w)|(?=https?://)""", re.IGNORECASE
)
_MOST_LEFTOVERS, _MOST_NAMED = 5, 10


class MeantPages:
    def __init__(self, config: Config, state: Database, notice: Notice, whole_site: bool) -> None:
        self._config, self._state, self._notice = config, state, notice
        self._stored_on = cache(self._read_stored)
        with state.reading() as connection:
            earlier = Blocks(blocks.listed(connection))
            self.block = Block.of(notice.bot, self._meant(notice.url, earlier), whole_site)
            self._blocks = Blocks(removal.with_other_addresses(connection, [self.block]))
        self._was_blocked = bool(earlier.find(notice.bot, self.block.url))
        self._on_site = self._stored_on(self.block.site).values()
        self.is_stored = any(map(self._covers, self._on_site))
        """Whether the block has a page to remove."""

    def doubts(self) -> Iterator[str]:
        """Why the block may leave a page that the request meant."""
        left = [url for url in self._on_site if not self._covers(url)]
        if left and removal.is_front_page(self.block.url):
            yield (
                f"It names the front page, and {count(len(left), 'other page')} of the site would "
                "stay. --site removes them too."
            )
        elif left and not (self.is_stored or self._was_blocked):
            yield _listing(
                f"No stored page has the address {self.block.url}. The nearest are:",
                _nearest(self.block.url, left),
            )
        named = dict.fromkeys(map(self._meant, self._named()))
        if others := [url for url in named if self._is_stored(url) and not self._covers(url)]:
            yield _listing("It also names or leads to these, which would stay:", others)

    def _covers(self, url: str) -> bool:
        return bool(self._blocks.find(self._notice.bot, url))

    def _is_stored(self, url: str) -> bool:
        return page_key(url) in self._stored_on(site_of(url))

    def _meant(self, url: str, earlier: Blocks | None = None) -> str:
        """An address may really end in a bracket or a full stop, so what is known decides."""
        readings = [url]
        for _ in range(_MOST_LEFTOVERS):
            # A host that ends in a comma has been given a path.
            written = readings[-1].removesuffix("/") if path_of(url) == "/" else readings[-1]
            if (shorter := resolve(_LEFTOVER.sub("", written), "")) and shorter not in readings:
                readings.append(shorter)
        stored = filter(self._is_stored, readings)
        blocked = (each for each in readings if earlier and earlier.find(self._notice.bot, each))
        # With nothing to go by, a bracket that closes another is the address's own.
        balanced = (each for each in readings if each.endswith(")") and "(" in each)
        return next(iter([*stored, *blocked, *balanced, readings[-1]]))

    def _named(self) -> Iterator[str]:
        """The addresses in its message and behind its own, and where that redirects to."""
        url = self._notice.url
        behind = _BETWEEN_ADDRESSES.split(unquote(url))[2:]
        for word in (*behind, *_BETWEEN_ADDRESSES.split(self._notice.message)):
            with suppress(BadAddress):
                if word.startswith("/") and len(word) > 1:
                    yield normalise(word, url)
                else:
                    yield from_user(word.lstrip("(").rstrip(",;:"))
        with self._state.reading() as connection:
            moved = select(frontier.c.url, frontier.c.redirects_to).where(
                frontier.c.site == self.block.site, frontier.c.redirects_to.is_not(None)
            )
            for source, target in connection.execute(moved):
                if self._covers(source) and not removal.is_front_page(target):
                    yield target

    def _read_stored(self, site: str) -> dict[str, str]:
        """By page key. codai's results name pages that were left out, so only its index counts."""
        if (family := self._notice.bot) == "codai":
            with closing(open_index(self._config)) as index, index.reading() as connection:
                urls = connection.scalars(select(pages.c.url).filter_by(site=site)).all()
        else:
            own = (results.c.site == site) & results.c.task.startswith(family)
            with self._state.reading() as connection:
                urls = connection.scalars(select(results.c.url).where(own).distinct()).all()
        return {page_key(url): url for url in urls if resolve(url, "")}


def _nearest(url: str, stored: list[str]) -> list[str]:
    # Comparing is dear, so only the addresses around it in the alphabet are compared.
    ordered = sorted([*stored, url], key=lambda each: page_key(each).lower())
    at = ordered.index(url)
    return get_close_matches(url, ordered[max(at - 50, 0) : at] + ordered[at + 1 : at + 50], 3, 0)


def _listing(heading: str, urls: list[str]) -> str:
    more = [f"and {len(urls) - _MOST_NAMED:,} more"] if len(urls) > _MOST_NAMED else []
    return "\n  ".join([heading, *urls[:_MOST_NAMED], *more])
