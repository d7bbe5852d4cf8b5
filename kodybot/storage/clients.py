"""Whose an address is."""

from collections.abc import Iterable

from kodybot.storage.registry import Entry
from kodybot.web.urls import host_of, origin_of, site_of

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
        stores = [entry for entry in self.entries if entry.role == "store"]
        others = {_host(f"{host}/"): _host(store.url) for store in stores for host in store.hosts}
        self._owners = others | {_host(store.url): _host(store.url) for store in stores}
        self.registered = {self.of(entry.url) for entry in self.entries}

    def of(self, url: str) -> str:
        return self._owners.get(host := _host(url), host)

    def sites_of(self, client: str) -> set[str]:
        """The registrable domains that its hosts are in. Other clients may be there too."""
        hosts = {client, *(host for host, owner in self._owners.items() if owner == client)}
        return {site_of(f"//{f'[{host}]' if ':' in host else host}") for host in hosts}


def _host(url: str) -> str:
    host = host_of(url)
    return host if host == site_of(url) else host.removeprefix("www.")
