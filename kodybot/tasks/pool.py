"""Gives each site its turns, one at a time, with a bound on how many run at once."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from kodybot.downloader.open_files import MOST_VISITS, most_visits

SIZE = MOST_VISITS


class Pool:
    """A site between turns takes no place, so a long queue or a slow site holds up no other."""

    def __init__(
        self, turn: Callable[[str], Awaitable[float | None]], size: Callable[[], int]
    ) -> None:
        """`turn` returns the seconds until the site's next turn, or None after its last.

        `size` may shrink as the run goes on; at 0 the run ends.
        """
        self._turn, self._size = turn, size
        self._sites: set[str] = set()
        self._added_again: set[str] = set()
        self._ready: deque[str] = deque()
        self._running: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._error: BaseException | None = None

    def add(self, site: str) -> None:
        if site in self._sites:
            self._added_again.add(site)
        else:
            self._sites.add(site)
            self._make_ready(site)

    async def run(self) -> None:
        try:
            while not self._error and (self._running or (self._sites and self._size())):
                while self._ready and len(self._running) < min(self._size(), most_visits()):
                    task = asyncio.create_task(self._take_turn(self._ready.popleft()))
                    self._running.add(task)
                    task.add_done_callback(self._finished)
                self._changed.clear()
                await self._changed.wait()
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
        if self._error:
            raise self._error

    async def _take_turn(self, site: str) -> None:
        self._added_again.discard(site)
        wait = await self._turn(site)
        if wait is None and site not in self._added_again:
            self._sites.remove(site)
        else:
            asyncio.get_running_loop().call_later(wait or 0, self._make_ready, site)

    def _make_ready(self, site: str) -> None:
        self._ready.append(site)
        self._changed.set()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.remove(task)
        if not task.cancelled() and (error := task.exception()):
            self._error = self._error or error
        self._changed.set()
