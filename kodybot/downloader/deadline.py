"""A request's time limit, less the time that this process spent on other sites' pages."""

import asyncio
from types import TracebackType

from kodybot.downloader.own_network import OwnNetwork
from kodybot.downloader.rate_limiter import Lease

_MOST_ADDED = 60


class Deadline:
    """Raises `TimeoutError`, like `asyncio.timeout`."""

    def __init__(self, network: OwnNetwork, seconds: float, lease: Lease | None = None) -> None:
        self.added = 0.0
        self._network, self._lease, self._loop = network, lease, asyncio.get_running_loop()
        self._due, self._busy = self._loop.time() + seconds, network.busy()
        self._timeout = asyncio.timeout(None)

    def remaining(self) -> float:
        return self._due + self._network.busy() - self._busy - self._loop.time()

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()
        self._timer = self._loop.call_at(self._due, self._run_out)

    async def __aexit__(
        self,
        type_: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._timer.cancel()
        await self._timeout.__aexit__(type_, error, traceback)

    def _run_out(self) -> None:
        lost = min(self._network.busy() - self._busy, _MOST_ADDED)
        if lost > self.added:
            self._timer = self._loop.call_at(
                max(self._due + lost, self._loop.time() + 1), self._run_out
            )
            self.added = lost
            if self._lease:
                self._lease.renew()
        else:
            self._timeout.reschedule(self._loop.time())
