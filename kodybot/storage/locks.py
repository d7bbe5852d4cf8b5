"""Named locks, shared by every process on the database. A dead holder's lock runs out."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from sqlalchemy import select

from kodybot.storage.batcher import Batcher
from kodybot.storage.database import Transaction
from kodybot.storage.tables.core import locks

LEASE = 15
_POLL = 0.2


class Claim(NamedTuple):
    name: str
    holder: str


@asynccontextmanager
async def locked(state: Batcher, name: str, wait: bool = True) -> AsyncIterator[bool]:
    """Yields whether the lock is held, which without `wait` it may not be."""
    claim, renewing = Claim(name, secrets.token_hex(8)), None
    try:
        while not (held := await state.ask(take, claim)) and wait:  # noqa: ASYNC110
            await asyncio.sleep(_POLL)
        if held:
            renewing = asyncio.create_task(_renew(state, claim))
        yield held
    finally:
        if renewing:
            renewing.cancel()
        state.tell(give_up, claim)


def take(tx: Transaction, claims: list[Claim]) -> list[bool]:
    taken = []
    for claim in claims:
        row = tx.execute(select(locks).filter_by(name=claim.name)).first()
        taken.append(not row or row.holder == claim.holder or row.until < tx.now)
        if taken[-1]:
            tx.upsert(locks, [dict(claim._asdict(), until=tx.now + LEASE)])
    return taken


def give_up(tx: Transaction, claims: list[Claim]) -> None:
    for claim in claims:
        tx.execute(locks.delete().filter_by(**claim._asdict()))


async def _renew(state: Batcher, claim: Claim) -> None:
    while True:
        await asyncio.sleep(LEASE / 5)
        await state.ask(take, claim)
