"""Stored answers to robots.txt requests: the rules for our own token, never the file."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from kodybot.storage.batcher import about
from kodybot.storage.pauses import pace_of
from kodybot.storage.tables.core import robots
from kodybot.storage.transaction import Transaction
from kodybot.web.robots import Rules
from kodybot.web.urls import site_of

_LOAD = select(robots).where(robots.c.origin.in_(bindparam("origins", expanding=True)))


class Key(NamedTuple):
    origin: str
    token: str


class CachedRobots(NamedTuple):
    fetched_at: float
    status: int
    rules: Rules


def load(tx: Transaction, keys: list[Key]) -> list[CachedRobots | None]:
    rows = tx.execute(_LOAD, {"origins": [key.origin for key in keys]}).all()
    copies = {
        Key(row.origin, row.token): CachedRobots(
            row.fetched_at, row.status, Rules.from_json(row.rules)
        )
        for row in rows
    }
    return [copies.get(key) for key in keys]


@about(lambda copy: pace_of(site_of(copy[0].origin)))
def save(tx: Transaction, copies: list[tuple[Key, CachedRobots]]) -> None:
    rows = [
        key._asdict() | copy._asdict() | {"rules": copy.rules.to_json()} for key, copy in copies
    ]
    tx.upsert(robots, rows)
