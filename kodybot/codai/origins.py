"""What each origin's tdmrep.json said."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from kodybot.codai.intake import frontier_of
from kodybot.storage.batcher import about
from kodybot.storage.tables.codai import origins
from kodybot.storage.transaction import Transaction
from kodybot.web.tdmrep import Reservations
from kodybot.web.urls import site_of

_LOAD = select(origins).where(
    origins.c.origin.in_(bindparam("origins", expanding=True)), origins.c.read_at.is_not(None)
)


class CachedTdmrep(NamedTuple):
    read_at: float
    reservations: Reservations


def load(tx: Transaction, wanted: list[str]) -> list[CachedTdmrep | None]:
    copies = {
        row.origin: CachedTdmrep(row.read_at, Reservations(tuple(map(tuple, row.reservations))))
        for row in tx.execute(_LOAD, {"origins": wanted}).all()
    }
    return [copies.get(origin) for origin in wanted]


@about(lambda copy: frontier_of(site_of(copy[0])))
def save(tx: Transaction, copies: list[tuple[str, CachedTdmrep]]) -> None:
    rows = [
        {"origin": origin, "site": site_of(origin), "read_at": at, "reservations": said.rules}
        for origin, (at, said) in copies
    ]
    tx.upsert(origins, rows)
