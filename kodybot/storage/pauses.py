"""Pauses that a site asked for with Retry-After, and the nightly budget for them."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Row, select

from kodybot.storage.batcher import about
from kodybot.storage.tables.core import pauses
from kodybot.storage.transaction import Transaction

LONGEST_WAIT, NIGHTLY_BUDGET = 60, 120


class Pause(NamedTuple):
    site: str
    token: str
    seconds: float


def pace_of(site: str) -> list[str]:
    """The name to lock for a site's leases, its pauses and its stored robots.txt."""
    return [f"pace {site}"]


def night_of(moment: float) -> str:
    """A night runs from noon to noon in Stockholm, and is named by the day it begins."""
    local = datetime.fromtimestamp(moment, ZoneInfo("Europe/Stockholm"))
    return (local - timedelta(hours=12)).date().isoformat()


def ends_at(tx: Transaction, row: Row[Any]) -> float:
    """A back-off has no `night`, and is long enough to go by the clock as it is."""
    if not row.night:
        return float(row.until)
    longest = min(row.waited, LONGEST_WAIT)
    if row.until > tx.now + longest + 1:
        # The clock has been set back.
        tx.execute(pauses.update().filter_by(**row._asdict()).values(until=tx.now + longest))
        return float(tx.now + longest)
    return tx.clock.restated(row.until, longest)


@about(lambda wanted: pace_of(wanted.site))
def pause(tx: Transaction, wanted: list[Pause]) -> list[bool]:
    """Pauses each site whose budget for tonight covers the wait."""
    night, granted = night_of(tx.now), []
    for site, token, seconds in wanted:
        row = tx.execute(select(pauses).filter_by(site=site, token=token)).first()
        waited = seconds + (row.waited if row and row.night == night else 0)
        granted.append(waited <= NIGHTLY_BUDGET)
        if granted[-1]:
            until = max(tx.now + seconds, row.until if row else 0)
            tx.upsert(
                pauses, [dict(site=site, token=token, until=until, night=night, waited=waited)]
            )
    return granted
