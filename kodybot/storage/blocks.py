"""Owners' opt-outs: a page or a site that one family of bots must leave alone."""

import time
from dataclasses import asdict, dataclass
from functools import cache
from typing import Self

from sqlalchemy import Connection, func, select

from kodybot.bots import Bot
from kodybot.errors import NotSent
from kodybot.storage.database import Database, Transaction
from kodybot.storage.tables.removal import blocks
from kodybot.web.addresses import site_of
from kodybot.web.spellings import page_key

FAMILIES = ("kody", "codai", "todas")
MAX_AGE = 1.0
"""Seconds that a running crawl goes by what it last read."""

_WHOLE_SITE = ""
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

    @classmethod
    def of(cls, bot: str, url: str, whole_site: bool = False, note: str = "") -> Self:
        return cls(bot, site_of(url), _WHOLE_SITE if whole_site else page_key(url), url, note=note)

    @property
    def whole_site(self) -> bool:
        return self.page == _WHOLE_SITE

    @property
    def reason(self) -> str:
        return f"the {'site' if self.whole_site else 'page'} is blocked at its owner's request"


@cache
def family_of(bot: Bot) -> str:
    return next(each for each in FAMILIES if bot.published.name.lower().startswith(each))


def listed(connection: Connection) -> list[Block]:
    rows = connection.execute(select(blocks).order_by(*blocks.primary_key))
    return [Block(*row) for row in rows]


def add(tx: Transaction, new: list[Block]) -> None:
    tx.insert_new(blocks, [asdict(block) | {"added_at": tx.now} for block in new])


def lift(tx: Transaction, block: Block) -> bool:
    """Whether there was such a block."""
    same = blocks.delete().filter_by(bot=block.bot, site=block.site, page=block.page)
    return bool(tx.execute(same).rowcount)


class Blocklist:
    """The blocks in memory, never more than `MAX_AGE` behind the database.

    It looks for changes when it is asked, with one small read that takes no lock. So an answer
    is fresh however long its caller has slept, and no answer is given if the database is gone.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._version: object = None
        self._expires = 0.0
        self._by_site: dict[tuple[str, str], dict[str, Block]] = {}

    @staticmethod
    @cache
    def of(database: Database) -> "Blocklist":
        """The one list of a crawl: `Blocklist.of(runtime.state.database)`."""
        return Blocklist(database)

    def find(self, bot: Bot, url: str) -> Block | None:
        """The block that covers a normalised address."""
        if time.monotonic() > self._expires:
            self._refresh()
        if self._by_site and (on_site := self._by_site.get((family_of(bot), site_of(url)))):
            return on_site.get(_WHOLE_SITE) or on_site.get(page_key(url))
        return None

    def _refresh(self) -> None:
        started = time.monotonic()
        with self._database.reading() as connection:
            if (version := tuple(connection.execute(_VERSION).one())) != self._version:
                by_site: dict[tuple[str, str], dict[str, Block]] = {}
                for block in listed(connection):
                    by_site.setdefault((block.bot, block.site), {})[block.page] = block
                self._by_site, self._version = by_site, version
        self._expires = started + MAX_AGE
