"""Requests to remove something, each with the date by which it must be answered."""

import secrets
from calendar import monthrange
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, select

from kodybot.storage.tables.removal import notices
from kodybot.storage.transaction import Transaction

REMOVAL, PERSONAL_DATA, ILLEGAL_CONTENT = KINDS = ("removal", "personal-data", "illegal-content")

# The month for personal data is promised. These two are our own aims.
_DAYS = {REMOVAL: 7, ILLEGAL_CONTENT: 3}


@dataclass(frozen=True, kw_only=True)
class Notice:
    id: int = 0
    kind: str
    bot: str
    url: str
    name: str
    email: str
    message: str
    received_at: float
    due_at: float
    closed_at: float | None = None
    outcome: str | None = None

    def state(self, now: float) -> str:
        if self.closed_at is not None:
            return "closed"
        return "overdue" if now > self.due_at else "open"


_COLUMNS = [notices.c[each.name] for each in fields(Notice)]
_SAID = ("kind", "bot", "url", "name", "email", "message")


def due(kind: str, received_at: float) -> float:
    received = datetime.fromtimestamp(received_at, UTC)
    if kind in _DAYS:
        return (received + timedelta(days=_DAYS[kind])).timestamp()
    # A calendar month, so a request of 31 January is due on the last of February.
    year, month = received.year + received.month // 12, received.month % 12 + 1
    return received.replace(year, month, min(received.day, monthrange(year, month)[1])).timestamp()


def record(tx: Transaction, notice: Notice) -> Notice:
    """Returns it with its number. One that is sent again while it is open keeps the first's."""
    row = asdict(notice)
    del row["id"]
    tx.lock(["notices"])
    first = repeated(tx.connection, notice)
    return first or Notice(**tx.execute(notices.insert().returning(*_COLUMNS), row).one()._asdict())


def repeated(connection: Connection, notice: Notice) -> Notice | None:
    """The open request that says the same."""
    return _first(connection, closed_at=None, **{name: getattr(notice, name) for name in _SAID})


def receipt(tx: Transaction, number: int) -> str:
    """Made on first use. Whoever has it may see the request."""
    secret = func.coalesce(notices.c.receipt, secrets.token_hex(16))
    update = notices.update().filter_by(id=number).values(receipt=secret)
    return str(tx.execute(update.returning(notices.c.receipt)).scalar_one())


def with_receipt(connection: Connection, secret: str) -> Notice | None:
    return _first(connection, receipt=secret) if secret.isalnum() else None


def listed(connection: Connection, closed_too: bool = False) -> list[Notice]:
    """The most urgent first."""
    query = select(*_COLUMNS).order_by(notices.c.due_at, notices.c.id)
    rows = connection.execute(query if closed_too else query.filter_by(closed_at=None))
    return [Notice(**row._asdict()) for row in rows]


def numbered(connection: Connection, number: int) -> Notice | None:
    return _first(connection, id=number)


def open_since(connection: Connection, moment: float) -> int:
    query = select(func.count()).where(
        notices.c.received_at > moment, notices.c.closed_at.is_(None)
    )
    return connection.execute(query).scalar_one()


def close(tx: Transaction, number: int, outcome: str) -> None:
    tx.execute(notices.update().filter_by(id=number).values(closed_at=tx.now, outcome=outcome))


def forget(tx: Transaction, number: int) -> None:
    """Erases who sent it and what they wrote."""
    tx.execute(notices.update().filter_by(id=number).values(name="", email="", message=""))


def _first(connection: Connection, **values: object) -> Notice | None:
    row = connection.execute(select(*_COLUMNS).filter_by(**values)).first()
    return Notice(**row._asdict()) if row else None
