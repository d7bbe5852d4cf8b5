"""Whose an address is."""

import re
from collections import Counter
from collections.abc import Iterable

from kodybot.storage.registry import Entry
from kodybot.web.urls import authority_of, host_of, origin_of, site_of

CLIENT_ROLES = ("store", "customer", "advert")


def subject_of(url: str) -> str:
    """What the findings on an address are stored under, unless it is in a store."""
    return f"{origin_of(url)}/"


class Clients:
    """A client is a host, with or without www, and a store's other hosts. It goes by that host.

    Nothing stored names a client, so what is known of a host follows it to a new owner.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = [entry for entry in entries if entry.role in CLIENT_ROLES]
        servers = {_server(entry.url) for entry in self.entries if entry.role != "advert"}
        hosts = Counter(host for host, _ in servers)
        self._shared = {host for host, number in hosts.items() if number > 1}
        stores = [entry for entry in self.entries if entry.role == "store"]
        self._owners: dict[str, str] = {}
        self._sites: dict[str, set[str]] = {}
        for store in stores:
            name = self._name(store.url)
            self._owners |= dict.fromkeys(map(self._name, store.hosts), name)
            self._sites.setdefault(name, set()).update(map(site_of, (store.url, *store.hosts)))
        # A store's own address outranks another store's other host.
        for store in stores:
            self._owners.pop(self._name(store.url), None)
        self.registered = {self.of(entry.url) for entry in self.entries}

    def of(self, url: str) -> str:
        return self._owners.get(name := self._name(url), name)

    def sites_with(self, url: str) -> set[str]:
        """The registrable domains that its client's hosts are in. Others may be there too."""
        return self._sites.get(self.of(url)) or {site_of(url)}

    def _name(self, url: str) -> str:
        """The port counts only where sites are registered on several ports of one host."""
        host, port = _server(url)
        return f"{host}{port}" if host in self._shared else host


def _server(url: str) -> tuple[str, str]:
    host, port = host_of(url), re.search(r":\d+$", authority_of(url))
    return host if host == site_of(url) else host.removeprefix("www."), port[0] if port else ""
