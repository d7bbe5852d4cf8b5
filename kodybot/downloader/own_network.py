"""Decides whether a request without an answer failed on our side or on the site's.

It asks no site anything. Its witnesses are the hosts that have answered lately, by the ledger.
"""

import asyncio
import logging
import os
import secrets
import socket
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from kodybot.downloader.address_filter import AddressFilter, Unresolved, look_up
from kodybot.errors import NoSuchHost, OwnFailure, Unread
from kodybot.web.networks import is_ip_address
from kodybot.web.urls import host_of, site_of

logger = logging.getLogger(__name__)

T = TypeVar("T")

_TICK, _STALL = 0.5, 1.0
_BREATHER = 0.1
_LOOKUP_SECONDS = 5
_EVIDENCE_KEPT = 2
_MOST_WITNESSES = 8


class OwnNetwork:
    def __init__(
        self, addresses: AddressFilter, answered_lately: Callable[[], Awaitable[list[str]]]
    ) -> None:
        self.failure: str | None = None
        """The first thing that failed on our side. The run goes on, but has failed."""
        self._addresses, self._answered_lately = addresses, answered_lately
        self._evidence: dict[str, tuple[float, asyncio.Future[Any]]] = {}
        self._waiting: set[str] = set()
        """The sites that have been asked since any site last answered."""
        self._down: set[str] = set()
        self._stalled = self._busy = self._next_tick = self._cpu_at_tick = 0.0

    def asking(self, site: str) -> None:
        self._waiting.add(site)

    def answered(self) -> None:
        self._waiting.clear()

    def note(self, failure: Unread) -> None:
        if not self.failure:
            self.failure = failure.reason
            logger.error("Some addresses get no verdict, and the run fails: %s.", failure.reason)

    def stalled(self) -> float:
        """The seconds for which this process has stood still, in all."""
        if not self._next_tick:
            self._tick()
        late = time.monotonic() - self._next_tick
        return self._stalled + (late if late > _STALL else 0)

    def busy(self) -> float:
        """The part of `stalled` that went on computing, as for a costly page."""
        late = self.stalled() - self._stalled if self._next_tick else 0
        return self._busy + (late if late and _cpu_time() - self._cpu_at_tick > _TICK else 0)

    async def catch_up(self) -> None:
        """Lets the loop see to its connections, if something has just held it."""
        while self._next_tick and time.monotonic() > self._next_tick + _TICK:  # noqa: ASYNC110
            await asyncio.sleep(_BREATHER)

    async def why_unresolved(self, url: str, is_definite: bool) -> Unread:
        """`is_definite`: the resolver said that there is no such name, and did not just fail."""
        if not _can_reach(None):
            return OwnFailure("this process has no file descriptors left")
        witnesses = await self._recent("resolves", self._resolve_witnesses)
        if is_definite:
            # Some resolvers deny every name when they are cut off.
            if len(witnesses) < 2 or any(witnesses):
                return NoSuchHost("the host name does not resolve")
        elif any(witnesses):
            # They may be in its cache. No cache holds a made-up name.
            zone = host_of(url).rpartition(".")[2]
            made_up = f"kodybot-{secrets.token_hex(6)}.{zone}."
            if await self._recent(f".{zone}", lambda: _resolves(made_up)) is not None:
                return NoSuchHost("the host name does not resolve: its name servers fail")
        return OwnFailure("our own DNS is not working")

    async def why_unconnected(self, url: str) -> OwnFailure | None:
        """For a connection that was neither made nor refused. None if that is up to the site."""
        site, addresses = site_of(url), self._addresses.known(host_of(url))
        if addresses and not any(map(_can_reach, addresses)):
            return OwnFailure("this machine has no route to the host")
        witnesses = (await self._witnesses()).keys() - self._down
        if site in self._waiting and len(witnesses & self._waiting) > 1:
            return OwnFailure("our own network seems down: no site can be connected to")
        self._down.add(site)
        return None

    async def _witnesses(self) -> dict[str, str]:
        """A host of each site."""
        urls = await self._recent("witnesses", self._answered_lately)
        return {site_of(url): host_of(url) for url in urls}

    async def _resolve_witnesses(self) -> list[bool | None]:
        names = [host for host in (await self._witnesses()).values() if not is_ip_address(host)]
        return await asyncio.gather(*map(_resolves, names[:_MOST_WITNESSES]))

    async def _recent(self, name: str, find: Callable[[], Awaitable[T]]) -> T:
        """A thousand requests can fail at once, and share one inquiry."""
        expires, found = self._evidence.get(name) or (0, None)
        if not found or (found.done() and expires < time.monotonic()):
            found = asyncio.ensure_future(find())
            self._evidence[name] = (time.monotonic() + _EVIDENCE_KEPT, found)
        result: T = await asyncio.shield(found)
        return result

    def _tick(self) -> None:
        if self._next_tick:
            self._busy, self._stalled = self.busy(), self.stalled()
        self._cpu_at_tick = _cpu_time()
        self._next_tick = time.monotonic() + _TICK
        asyncio.get_running_loop().call_later(_TICK, self._tick)


def _cpu_time() -> float:
    """With that of the processes waited for, such as the one that tries a costly page."""
    times = os.times()
    return time.thread_time() + times.children_user + times.children_system


async def _resolves(name: str) -> bool | None:
    """None if the resolver gives no answer."""
    try:
        await asyncio.wait_for(asyncio.wrap_future(look_up(name)), _LOOKUP_SECONDS)
    except Unresolved as unresolved:
        return False if unresolved.is_definite else None
    except TimeoutError:
        return None
    return True


def _can_reach(ip: str | None) -> bool:
    """Whether a socket can be had, and has a route. Connecting a UDP socket sends nothing."""
    family = socket.AF_INET6 if ip and ":" in ip else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            if ip:
                probe.connect((ip, 9))
    except OSError:
        return False
    return True
