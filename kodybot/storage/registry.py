"""The sites that tasks work on when a call names no address."""

from dataclasses import asdict, dataclass, field
from datetime import date

from sqlalchemy import Connection, select

from kodybot.storage.pauses import night_of
from kodybot.storage.tables.core import registered
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import authority_of, site_of

ROLES = {"customer": "kody", "advert": "kody", "feed": "kody", "seed": "codai", "store": "todas"}
"""Each role that an address can be registered in, and the bot that it is for."""
TRIAL_NIGHTS, MOST_PINNED = 14, 100


@dataclass
class Entry:
    role: str
    url: str
    added_at: float = 0
    pixel: bool = False
    """An advert whose customer has set up measurement."""
    status: str | None = None
    """A store's: connected, trial or off."""
    trial_started_at: float | None = None
    hosts: list[str] = field(default_factory=list)
    """The origins that a store has besides its address's."""
    feeds: list[str] = field(default_factory=list)
    market: str | None = None
    setting_up: bool = False
    client: str | None = None
    platform: str | None = None
    """What the operator says that the site runs on."""
    pinned: list[str] = field(default_factory=list)
    """The paths of a store's pages that are read every night."""

    @property
    def own_hosts(self) -> frozenset[str]:
        """Where a store's mandate holds."""
        return frozenset(map(authority_of, (self.url, *self.hosts)))

    def trial_is_over(self, now: float) -> bool:
        if self.status != "trial":
            return False
        first, tonight = (
            date.fromisoformat(night_of(t)) for t in (self.trial_started_at or 0, now)
        )
        return (tonight - first).days >= TRIAL_NIGHTS


def entries(connection: Connection, role: str | None = None, *urls: str) -> list[Entry]:
    query = select(registered).order_by(registered.c.role, registered.c.url)
    query = query.filter_by(role=role) if role else query
    rows = connection.execute(query.where(registered.c.url.in_(urls)) if urls else query)
    return [Entry(row.role, row.url, row.added_at, **row.details) for row in rows]


def save(tx: Transaction, entry: Entry) -> None:
    details = asdict(entry)
    row = {name: details.pop(name) for name in ("role", "url", "added_at")}
    tx.upsert(registered, [dict(row, site=site_of(entry.url), details=details)])


def remove(tx: Transaction, entry: Entry) -> None:
    tx.execute(registered.delete().filter_by(role=entry.role, url=entry.url))
