"""Decides where a connection may go, and resolves names without letting one hold up another."""

import asyncio
import socket
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future, wait
from functools import lru_cache
from weakref import WeakSet

from kodybot.config import OPERATOR_NEEDED, Config
from kodybot.errors import NotSent, WrongCall
from kodybot.utils.phrases import phrase
from kodybot.web.networks import Reach, is_ip_address, reach

_CACHE_SECONDS = 300
# Shorter than the pause before a second look, which must ask the resolver again.
_FAILURE_SECONDS = 1
_NO_SUCH_NAME = (socket.EAI_NONAME, socket.EAI_NODATA)
_CACHE_SIZE = 10_000
_NEVER_PUBLIC = (".invalid", ".test", ".localhost")
_OPENING_LOOKUPS, _OPENING_SECONDS = 200, 2


class Unresolved(NotSent):
    """The handler finds out whose fault that is."""

    def __init__(self, is_definite: bool) -> None:
        super().__init__(phrase("the host name could not be looked up"))
        self.is_definite = is_definite
        """The resolver said that there is no such name. Otherwise it failed."""


class AddressFilter:
    def __init__(self, config: Config) -> None:
        self.sockets: WeakSet[socket.socket] = WeakSet()
        """Those that are open, and closed ones that are not yet freed."""
        self._config = config
        self._names: dict[str, tuple[float, Future[list[str]]]] = {}
        self._reach = lru_cache(_CACHE_SIZE)(lambda ip: reach(ip, config.allow_networks))

    def require_operator_for(self, hosts: Iterable[str]) -> None:
        """Refuses a call that names a public host while the operator is unknown.

        This is for a clear message before anything is sent. What holds is `open_socket`.
        """
        if self._config.operator:
            return
        names = [host for host in dict.fromkeys(hosts) if not host.endswith(_NEVER_PUBLIC)]
        names = sorted(names, key=is_ip_address)
        literals = [name for name in names[_OPENING_LOOKUPS:] if is_ip_address(name)]
        lookups = {name: self.lookup(name) for name in names[:_OPENING_LOOKUPS] + literals}
        wait(lookups.values(), _OPENING_SECONDS)
        reaches = {host: set(map(self._reach, self.known(host))) for host in lookups}
        any_allowed = any(Reach.ALLOWED in found for found in reaches.values())
        for host, found in reaches.items():
            if found == {Reach.PUBLIC} or not (found or any_allowed):
                raise WrongCall(f"{host} is not on a network of your own.\n{OPERATOR_NEEDED}")

    async def addresses(self, host: str) -> list[str]:
        """The host's addresses that may be connected to. Raises `Unresolved` or `NotSent`."""
        lookup = self.lookup(host)
        found = lookup.result() if lookup.done() else await asyncio.wrap_future(lookup)
        if usable := [ip for ip in found if not self._objection(ip)]:
            return usable
        raise NotSent(str(self._objection(found[0])))

    def known(self, host: str) -> list[str]:
        """What its last look-up found, if that has finished."""
        _, lookup = self._names.get(host) or (0, None)
        return lookup.result() if lookup and lookup.done() and not lookup.exception() else []

    def open_socket(self, target: tuple[int, int, int, str, tuple[object, ...]]) -> socket.socket:
        """Makes every socket that the HTTP client connects, so it sees the real address."""
        family, type_, protocol, _, address = target
        if objection := self._objection(str(address[0])):
            raise NotSent(objection)
        self.sockets.add(made := socket.socket(family, type_, protocol))
        return made

    def _objection(self, ip: str) -> str | None:
        match self._reach(ip):
            case Reach.PRIVATE:
                return phrase(f"{ip} is not a public address (KODYBOT_ALLOW_NETWORKS can open it)")
            case Reach.PUBLIC if not self._config.operator:
                return phrase(
                    f"{ip} is a public address, and KODYBOT_OPERATOR does not say who we are"
                )
        return None

    def lookup(self, host: str) -> Future[list[str]]:
        asked_at, lookup = self._names.get(host) or (0, None)
        if lookup:
            has_failed = lookup.done() and lookup.exception()
            if time.monotonic() - asked_at < (_FAILURE_SECONDS if has_failed else _CACHE_SECONDS):
                return lookup
        if len(self._names) >= _CACHE_SIZE:
            self._names.clear()
        self._names[host] = (time.monotonic(), lookup := look_up(host))
        return lookup


def look_up(host: str) -> Future[list[str]]:
    lookup: Future[list[str]] = Future()
    lookup.set_running_or_notify_cancel()
    if is_ip_address(host):
        lookup.set_result([host])
    else:
        # A thread each, bounded by the pool of visits: dead domains would fill a shared pool,
        # and the process would wait for them on its way out.
        threading.Thread(target=_look_up, args=(host, lookup), daemon=True).start()
    return lookup


def _look_up(host: str, lookup: Future[list[str]]) -> None:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        lookup.set_exception(Unresolved(getattr(error, "errno", None) in (None, *_NO_SUCH_NAME)))
    else:
        lookup.set_result(list(dict.fromkeys(str(address[0]) for *_, address in found)))
