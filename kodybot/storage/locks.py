"""Named locks, shared by every process on the database. A dead holder's lock runs out."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from sqlalchemy import bindparam, select

from kodybot.storage.batcher import Batcher, about
from kodybot.storage.tables.core import locks
from kodybot.storage.transaction import Transaction

LEASE = 15
_RENEWAL, _POLL = 1, 0.2
_IS_HELD = (locks.c.name == bindparam("lock")) & (locks.c.holder == bindparam("by"))
_GIVE_UP = locks.delete().where(_IS_HELD)
_RENEW = locks.update().where(_IS_HELD)


class LockRequest(NamedTuple):
    name: str
    holder: str


def name_of(claim: LockRequest) -> list[str]:
    """What a transaction that takes or gives up the lock is about."""
    return [f"lock {claim.name}"]


_about_the_lock = about(name_of)


@asynccontextmanager
async def locked(state: Batcher, name: str, give_way: bool = False) -> AsyncIterator[bool]:
    """Waits for the lock and yields True.

    With `give_way`, it yields False once the holder is seen to renew it. A holder that was killed
    a moment ago is waited out, so that it does not cost the next run its turn.
    """
    claim, renewing = LockRequest(name, secrets.token_hex(8)), None
    try:
        before = taken_until = await state.run(take, claim)
        while taken_until and not (give_way and taken_until > (before or 0)):
            await asyncio.sleep(_POLL)
            before, taken_until = taken_until, await state.run(take, claim)
        if not taken_until:
            renewing = asyncio.create_task(keep(state, claim))
        yield not taken_until
    finally:
        if renewing:
            renewing.cancel()
        state.submit(give_up, claim)


@_about_the_lock
def take(tx: Transaction, claims: list[LockRequest]) -> list[float | None]:
    """For each claim None, or until when another holder has the lock."""
    return [_take(tx, claim) for claim in claims]


def _take(tx: Transaction, claim: LockRequest) -> float | None:
    mine = dict(claim._asdict(), until=tx.now + LEASE)
    row = tx.execute(select(locks).filter_by(name=claim.name)).first()
    if not row or row.holder == claim.holder or tx.clock.restated(row.until, LEASE) < tx.now:
        tx.upsert(locks, [mine])
        return None
    if row.until > tx.now + LEASE + 1:
        # The clock has been set back.
        tx.upsert(locks, [dict(mine, holder=row.holder)])
        return tx.now + LEASE
    return float(row.until)


@_about_the_lock
def give_up(tx: Transaction, claims: list[LockRequest]) -> None:
    tx.execute_many(_GIVE_UP, [_held_by(claim) for claim in claims])


async def keep(state: Batcher, claim: LockRequest) -> None:
    """Renews a lock until it is cancelled."""
    while True:
        await asyncio.sleep(_RENEWAL)
        state.submit(_renew, claim)


@_about_the_lock
def _renew(tx: Transaction, claims: list[LockRequest]) -> None:
    rows = [dict(_held_by(claim), until=tx.now + LEASE) for claim in claims]
    tx.execute_many(_RENEW, rows)


def _held_by(claim: LockRequest) -> dict[str, str]:
    return {"lock": claim.name, "by": claim.holder}
