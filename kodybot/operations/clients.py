"""The rules for a client's name and settings, behind `scrapy clients`."""

import unicodedata
from difflib import get_close_matches
from typing import Any

from sqlalchemy import Connection

from kodybot.errors import WrongCall
from kodybot.operations.alerts.recipients import destinations
from kodybot.storage import clients, registry
from kodybot.storage.clients import Client
from kodybot.storage.transaction import Transaction
from kodybot.utils.terminal import plain

SETTINGS = ("language", "alerts_to", "min_severity")

_LONGEST_NAME = 100


def named(tx: Transaction, typed: str) -> Client:
    """The client that has the name in any spelling, or else a new one."""
    if not (client := clients.find(tx.connection, name := tidy_name(typed))):
        clients.save(tx, client := Client(name))
    return client


def existing(connection: Connection, typed: str) -> Client:
    if not (client := clients.find(connection, typed)):
        names = {clients.fold(name): name for name in clients.named(connection)}
        close = [each for each in names if clients.fold(typed) in each]
        close = close or get_close_matches(clients.fold(typed), names, 1)
        hint = f"Did you mean {names[close[0]]!r}?" if close else "`scrapy clients` lists them."
        raise WrongCall(f"No client is called {typed!r}. {hint}")
    return client


def configure(tx: Transaction, client: Client, settings: dict[str, Any]) -> Client:
    if "alerts_to" in settings:
        settings = settings | {"alerts_to": destinations(settings["alerts_to"])}
    if (changed := client._replace(**settings)) != client:
        clients.save(tx, changed)
    return changed


def rename(tx: Transaction, client: Client, typed: str) -> Client:
    if clients.find(tx.connection, name := tidy_name(typed)) not in (None, client):
        raise WrongCall(f"There is a client called {name!r} already.")
    for entry in registry.entries(tx.connection):
        if entry.client == client.name:
            entry.client = name
            registry.save(tx, entry)
    clients.remove(tx, [client])
    clients.save(tx, client := client._replace(name=name))
    return client


def describe(client: Client) -> str:
    alerts = f"{client.min_severity} and worse to {', '.join(client.alerts_to)}"
    return f"{client.name}  {client.language}, {alerts if client.alerts_to else 'no alerts'}"


def tidy_name(typed: str) -> str:
    name = " ".join(plain(unicodedata.normalize("NFC", typed)).split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise WrongCall(f"A client's name has 1 to {_LONGEST_NAME} characters.")
    return name
