"""Whose an address is."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from sqlalchemy import Connection, select

from kodybot.storage import registry
from kodybot.storage.registry import Entry
from kodybot.storage.tables.verdicts import clients
from kodybot.storage.transaction import Transaction
from kodybot.storage.visits import LEFT, TROUBLED
from kodybot.web.urls import authority_of, host_of, origin_of, redact, site_of

CLIENT_ROLES = ("store", "customer", "advert")
ADVERT_TASKS = ("kody_destination_check", "kody_pixel_check")


class Client(NamedTuple):
    name: str
    language: str = "en"
    alerts_to: tuple[str, ...] = ()
    """E-mail addresses, and the names of variables that hold a webhook's address."""
    min_severity: str = "error"
    """The least severity that it is alerted to."""


class Place(NamedTuple):
    """A client's share of a site. That is all of it, unless another's advert leads there."""

    site: str
    client: Client


def subject_of(url: str) -> str:
    """What the findings on an address are stored under, unless it is in a store."""
    return f"{origin_of(url)}/"


class Sites:
    """A site is a host, with or without www, and a store's other hosts. It goes by that host."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = [entry for entry in entries if entry.role in CLIENT_ROLES]
        servers = {server_of(entry.url) for entry in self.entries if entry.role != "advert"}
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
        self.of = lru_cache(4096)(self._of)
        self.registered = {self.of(entry.url) for entry in self.entries}

    def _of(self, url: str) -> str:
        return self._owners.get(name := self._name(url), name)

    def sites_with(self, url: str) -> set[str]:
        """The registrable domains that its site's hosts are in. Others may be there too."""
        return self._sites.get(self.of(url)) or {site_of(url)}

    @property
    def spread(self) -> set[str]:
        """The registrable domains of the sites that are in more than one."""
        return {site for sites in self._sites.values() if len(sites) > 1 for site in sites}

    def _name(self, url: str) -> str:
        """The port counts only where sites are registered on several ports of one host."""
        host, port = server_of(url)
        return f"{host}{port}" if host in self._shared else host


class Clients:
    """No finding or visit names a client, so what is known of a site follows it to a new owner."""

    def __init__(self, connection: Connection) -> None:
        self.entries = registry.entries(connection)
        self.sites = Sites(self.entries)
        self.named = named(connection)
        adverts = [entry for entry in self.sites.entries if entry.role == "advert"]
        self._adverts = {redact(entry.url): entry.client for entry in adverts}
        wholes = (each for each in self.sites.entries if each.role != "advert" and each.client)
        self._owners = {self.sites.of(entry.url): entry.client for entry in wholes}
        self._advertisers: dict[str, set[str | None]] = {}
        for entry in adverts:
            self._advertisers.setdefault(self.sites.of(entry.url), set()).add(entry.client)
        self._place = lru_cache(4096)(self._find_place)

    def place_of(self, row: Any) -> Place:
        """Of a row of `findings`. An advert gives a client that page, and no other on its site."""
        advertiser = self._adverts.get(row.url) if row.task in ADVERT_TASKS else None
        return self._place(row.subject, advertiser)

    def place_of_visit(self, row: Any) -> Place:
        """Trouble on the way to an advert, as with robots.txt, is its client's if it has one."""
        advertisers = self._advertisers.get(self.sites.of(row.subject), ())
        if row.task in ADVERT_TASKS and row.state in (TROUBLED, LEFT) and len(advertisers) == 1:
            return self._place(row.subject, *advertisers)
        return self.place_of(row)

    def place_of_entry(self, entry: Entry) -> Place:
        return self._place(entry.url, entry.client)

    def _find_place(self, url: str, name: str | None) -> Place:
        site = self.sites.of(url)
        return Place(site, self.named.get(name or self._owners.get(site) or "") or Client(site))


def named(connection: Connection) -> dict[str, Client]:
    rows = connection.execute(select(clients).order_by(clients.c.folded))
    return {row.name: _client(row) for row in rows}


def find(connection: Connection, name: str) -> Client | None:
    row = connection.execute(select(clients).filter_by(folded=fold(name))).first()
    return _client(row) if row else None


def save(tx: Transaction, client: Client) -> None:
    tx.upsert(clients, [dict(client._asdict(), folded=fold(client.name))])


def remove(tx: Transaction, gone: Iterable[Client]) -> None:
    for client in gone:
        tx.execute(clients.delete().filter_by(folded=fold(client.name)))


def fold(name: str) -> str:
    """What two spellings of one name share."""
    return " ".join(normalize("NFC", name).casefold().split())


def _client(row: Any) -> Client:
    return Client(row.name, row.language, tuple(row.alerts_to), row.min_severity)


def bare_host(url: str) -> str:
    """Without www."""
    host = host_of(url)
    return host if host == site_of(url) else host.removeprefix("www.")


def server_of(url: str) -> tuple[str, str]:
    port = re.search(r":\d+$", authority_of(url))
    return bare_host(url), port[0] if port else ""
