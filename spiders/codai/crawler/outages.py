"""An origin that fails as a whole is tried ever more rarely, and in the end leaves the index."""

import asyncio
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from kodybot.codai import failures
from kodybot.codai.failures import HOUR, Streak
from kodybot.codai.frontier import Entry
from kodybot.codai.intake import frontier_of
from kodybot.codai.refreshing import HAS_LEFT, remove
from kodybot.errors import Excluded, Unread
from kodybot.storage.batcher import about
from kodybot.storage.tables.codai import frontier, origins
from kodybot.storage.transaction import Transaction
from kodybot.tasks.base import Task
from kodybot.tasks.pool import SIZE
from kodybot.web.responses import BUSY
from kodybot.web.urls import origin_of

_REMEMBERED = 20_000
_STREAKS = select(origins.c.origin, origins.c.failed_at, origins.c.failing_for)


class Origin(NamedTuple):
    origin: str
    site: str

    @property
    def addresses(self) -> ColumnElement[bool]:
        start = f"{self.origin}/"
        return (frontier.c.site == self.site) & (
            func.substr(frontier.c.url, 1, len(start)) == start
        )


class Outages:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._answering: set[str] = set()
        """The origins that this run knows to have no streak."""

    async def note(self, entry: Entry, unread: Unread | None) -> bool:
        """Takes in how a visit ended. Says whether that changed what is due."""
        name = origin_of(entry.url)
        # A busy site often still serves its sitemap, which may also redirect anywhere.
        if entry.is_sitemap or (not unread and name in self._answering):
            return False
        origin = Origin(name, entry.site)
        if unread and (failures.is_down(unread) or unread.status in BUSY):
            return await self._failed(origin, unread)
        if name in self._answering or (
            unread and not (unread.status or isinstance(unread, Excluded))
        ):
            return False
        if len(self._answering) >= _REMEMBERED:
            self._answering.clear()
        self._answering.add(name)
        return await self._task.runtime.state.run(_end, origin)

    async def _failed(self, origin: Origin, unread: Unread) -> bool:
        state = self._task.runtime.state
        self._answering.discard(origin.origin)
        streak = await state.run(_prolong, origin)
        reason = failures.for_weeks(unread)
        while streak.is_too_long and (urls := await state.run(_held_back, origin)):
            await asyncio.gather(*(remove(self._task, url, reason) for url in urls))
            await self._task.skip_all(urls, reason + HAS_LEFT)
        # A busy site has a rest of its own, and its other pages may well answer after that.
        if rests := failures.is_down(unread) and streak.retry_at != streak.failed_at:
            await state.run(_postpone, (origin, streak))
        return rests


def _streaks(tx: Transaction, wanted: list[Origin]) -> list[Streak]:
    rows = tx.execute(_STREAKS.where(origins.c.origin.in_([each.origin for each in wanted])))
    known = {name: Streak(*streak) for name, *streak in rows}
    return [known.get(each.origin, Streak()) for each in wanted]


@about(lambda origin: frontier_of(origin.site))
def _prolong(tx: Transaction, failed: list[Origin]) -> list[Streak]:
    streaks = [streak.at(tx.now) for streak in _streaks(tx, failed)]
    rows = [each._asdict() | streak._asdict() for each, streak in zip(failed, streaks, strict=True)]
    tx.upsert(origins, rows)
    return streaks


@about(lambda origin: frontier_of(origin.site))
def _end(tx: Transaction, answered: list[Origin]) -> list[bool]:
    """Says of each whether it had pages that were waiting for its pause to end."""
    woken = []
    for origin, streak in zip(answered, _streaks(tx, answered), strict=True):
        woken.append(streak.retry_at > tx.now)
        if streak.failed_at is not None:
            tx.upsert(origins, [origin._asdict() | Streak()._asdict()])
        if woken[-1]:
            is_unread = func.coalesce(frontier.c.visited_at, 0) <= streak.failed_at
            waiting = origin.addresses & is_unread & (frontier.c.due_at < streak.retry_at + HOUR)
            tx.execute(frontier.update().where(waiting).values(due_at=0))
    return woken


def _held_back(tx: Transaction, failed: list[Origin]) -> list[list[str]]:
    """Some of each origin's indexed pages that are due."""
    due = select(frontier.c.url).where(frontier.c.digest.is_not(None), frontier.c.due_at <= tx.now)
    return [tx.execute(due.where(each.addresses).limit(SIZE)).scalars().all() for each in failed]


@about(lambda failed: frontier_of(failed[0].site))
def _postpone(tx: Transaction, failed: list[tuple[Origin, Streak]]) -> None:
    for origin, streak in failed:
        sooner = origin.addresses & (frontier.c.due_at < streak.retry_at)
        tx.execute(frontier.update().where(sooner).values(due_at=streak.retry_at))
