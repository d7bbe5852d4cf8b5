"""Owners' opt-outs: a page or a site that one family of bots must leave alone."""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from typing import Self

from sqlalchemy import ColumnElement, Connection, and_, false, func, or_, select, true

from kodybot.errors import NotSent
from kodybot.policy.bots import Bot
from kodybot.storage.database import Database, DatabaseGone
from kodybot.storage.tables.removal import blocks
from kodybot.storage.transaction import Transaction
from kodybot.utils.phrases import phrase
from kodybot.web.canonical import page_key
from kodybot.web.urls import site_of

FAMILIES = ("kody", "codai", "todas")
MAX_AGE = 1.0
"""Seconds that a running crawl goes by what it last read."""

_WHOLE_SITE = ""
_IS_ADDRESS = re.compile(r"https?://(?:[^/\[]+|\[[^/]+\][^/]*)/").match
_ESCAPE, _WORDS = re.compile("%.."), re.compile("[A-Za-z0-9]+").findall
_FEW = 20
_VERSION = select(func.count(), func.max(blocks.c.added_at))


class Blocked(NotSent):
    """The owner has opted out of this bot."""


@dataclass(frozen=True)
class Block:
    bot: str
    """One of `FAMILIES`."""
    site: str
    page: str
    url: str
    added_at: float = 0
    note: str = ""
    via: str | None = None
    """The key of the blocked page that this is another address of, if that is why."""

    @classmethod
    def of(cls, bot: str, url: str, whole_site: bool = False, note: str = "") -> Self:
        return cls(bot, site_of(url), _WHOLE_SITE if whole_site else page_key(url), url, note=note)

    @property
    def whole_site(self) -> bool:
        return self.page == _WHOLE_SITE

    @property
    def reason(self) -> str:
        what = phrase("the site") if self.whole_site else phrase("the page")
        return phrase(f"{what} is blocked at its owner's request")


@cache
def family_of(bot: Bot) -> str:
    return next(each for each in FAMILIES if bot.published.name.lower().startswith(each))


def listed(connection: Connection, sites: Iterable[str] | None = None) -> list[Block]:
    query = select(blocks).order_by(*blocks.primary_key)
    rows = connection.execute(query if sites is None else query.where(blocks.c.site.in_(sites)))
    return [Block(*row) for row in rows]


def version_of(connection: Connection) -> str:
    """It changes whenever the blocks do."""
    return str(tuple(connection.execute(_VERSION).one()))


def add(tx: Transaction, new: list[Block]) -> None:
    tx.insert_new(blocks, [asdict(block) | {"added_at": tx.now} for block in new])
    # A page that is blocked in its own right must outlast the block that brought it along.
    for block in new:
        if block.via is None:
            same = blocks.update().filter_by(bot=block.bot, site=block.site, page=block.page)
            tx.execute(same.values(via=None, note=block.note or blocks.c.note))


def lift(tx: Transaction, block: Block) -> list[Block]:
    """Removes a block and those that it brought with it, and returns them."""
    same = (blocks.c.page == block.page) | (blocks.c.via == block.page)
    gone = blocks.delete().filter_by(bot=block.bot, site=block.site).where(same)
    return [Block(*row) for row in tx.execute(gone.returning(blocks))]


class Blocks:
    """Some blocks, arranged to be looked up by address."""

    def __init__(self, some: Iterable[Block] = ()) -> None:
        self._by_site: dict[tuple[str, str], dict[str, Block]] = {}
        for block in some:
            self._by_site.setdefault((block.bot, block.site), {})[block.page] = block

    def find(self, family: str, url: str | None) -> Block | None:
        """The block that covers a normalised address. Any other text has none."""
        if not (self._by_site and url and _IS_ADDRESS(url)):
            return None
        on_site = self._by_site.get((family, site_of(url)))
        return (on_site.get(_WHOLE_SITE) or on_site.get(page_key(url))) if on_site else None

    def may_cover(self, *addresses: ColumnElement[str]) -> ColumnElement[bool]:
        """True of every row that `find` would take, and of few others on a large site."""
        pages = [page for on_site in self._by_site.values() for page in on_site]
        if len(pages) > _FEW or _WHOLE_SITE in pages:
            return true()
        odd = (each.contains(mark, autoescape=True) for each in addresses for mark in "%;")
        return or_(false(), *odd, *(_spelt_as(each, page) for each in addresses for page in pages))


def _spelt_as(address: ColumnElement[str], key: str) -> ColumnElement[bool]:
    """Without escapes or a session, an address has its key's end of path and words of query."""
    place, _, query = key.partition("?")
    end = _ESCAPE.split(place.partition("/")[2])[-1]
    ends = (address.like(f"%{end}{after}") for after in ("", "/%", "?%"))
    return and_(or_(*ends), *map(address.contains, _WORDS(_ESCAPE.sub(" ", query))[:9]))


class Blocklist:
    """The blocks in memory, never more than `MAX_AGE` behind the database.

    It looks for changes when it is asked, with one small read that takes no lock. So an answer
    is fresh however long its caller has slept. While the database is gone it goes by what it
    last read, as nothing can be sent or stored until that is back.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._version: object = None
        self._expires = 0.0
        self._first: set[Block] | None = None
        self._all: list[Block] = []
        self._blocks = Blocks()

    def find(self, bot: Bot, url: str | None) -> Block | None:
        """The block that covers a normalised address."""
        if time.monotonic() > self._expires:
            self._refresh(may_wait=self._first is None)
        return self._blocks.find(family_of(bot), url)

    def refresh(self) -> None:
        self._refresh(may_wait=False)

    def arrived(self) -> list[Block]:
        """The blocks that were not there when the list was first asked."""
        self._refresh(may_wait=True)
        return [block for block in self._all if block not in (self._first or ())]

    def _refresh(self, may_wait: bool) -> None:
        started, database = time.monotonic(), self._database
        # The first try may get a connection from before a restart.
        for reading in [database.reading] if may_wait else [database.reading_at_once] * 2:
            try:
                with reading() as connection:
                    if (version := version_of(connection)) != self._version:
                        self._all = listed(connection)
                        self._blocks, self._version = Blocks(self._all), version
            except DatabaseGone:
                if may_wait:
                    raise
            else:
                self._first = set(self._all) if self._first is None else self._first
                self._expires = started + MAX_AGE
                return
