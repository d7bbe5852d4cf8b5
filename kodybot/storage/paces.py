"""Leases on a site's lanes. A lease and its ledger row commit together, before anything is sent.

A lane's `ends_at` is when its last exchange ended. While the lane is held, it is when the lease
expires, so that a killed process counts as a request that took as long as it could.

The clock may be stepped either way. So a lane also has that moment by the uptime of the machine
that wrote it, which is what counts there. Other machines go by the steps that they have seen.
"""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, bindparam, select

from kodybot.storage import clock
from kodybot.storage.batcher import Job, about
from kodybot.storage.pauses import ends_at, pace_of
from kodybot.storage.tables.core import asked, ledger, paces, pauses
from kodybot.storage.transaction import Transaction
from kodybot.utils.phrases import phrase
from kodybot.utils.times import iso

PAGES, ASSETS = "pages", "assets"
_COURTESY = 0.1
_LONGEST_LEASE = 60
# A lane's holder until its ticket is drawn.
_PENDING = -1
# A wait for the database can make its clock seem off by less.
_SURELY_A_STEP = 1


class Lane(NamedTuple):
    site: str
    token: str
    lane: str
    holder: int | None
    next_run: str | None
    """The first run that was told to wait. Others hold back a moment, so that none starves."""
    ends_at: float
    gap: float
    gap_to_other_lane: float
    boot: str | None
    uptime: float | None


class SkipIf(NamedTuple):
    """Asked when the turn has come. The job gives a reason not to send the request after all."""

    job: Job[Any, str | None]
    argument: Any


@dataclass(slots=True)
class LeaseRequest:
    run: str
    site: str
    token: str
    lane: str
    gap: float
    gap_to_other_lane: float
    lease: float
    entry: dict[str, Any]
    """The rest of the ledger row."""
    skip_if: SkipIf | None = None
    ticket: int | None = None
    """The ledger row's id, once the claim is granted."""


@dataclass(slots=True)
class Answer:
    wait: float = 0
    skipped: str | None = None
    paused: float = 0
    """Seconds left of a pause that the site asked for."""


@dataclass(slots=True)
class Outcome:
    claim: LeaseRequest
    ended: float
    """`time.monotonic()`"""
    status: int | None
    error: str | None


_SITES: BindParameter[list[str]] = bindparam("sites", expanding=True)
_LANES = select(*(paces.c[name] for name in Lane._fields)).where(paces.c.site.in_(_SITES))
_PAUSES = select(pauses).where(pauses.c.site.in_(_SITES))
_ASKED = select(asked).where(asked.c.request.in_(bindparam("requests", expanding=True)))
_RECORD = ledger.insert()
_COMPLETE = ledger.update().where(ledger.c.id == bindparam("ticket"))
_QUEUE = paces.update().where(*(each == bindparam(f"of_{each.name}") for each in paces.primary_key))
_OF_HOLDER = paces.update().where(
    paces.c.site == bindparam("of_site"), paces.c.holder == bindparam("ticket")
)
_about_the_claim = about(lambda claim: pace_of(claim.site))
_about_its_claim = about(lambda outcome: pace_of(outcome.claim.site))


@_about_the_claim
def claim(tx: Transaction, claims: list[LeaseRequest]) -> list[Answer]:
    """Grants each claim whose lane is free and due; tells the others how long to wait."""
    sites = {"sites": list({each.site for each in claims})}
    stored = {tuple(row[:3]): Lane(*row) for row in tx.execute(_LANES, sites).all()}
    lanes = {key: _by_todays_clock(tx, lane) for key, lane in stored.items()}
    paused = {(row.site, row.token): ends_at(tx, row) for row in tx.execute(_PAUSES, sites).all()}
    # Those that this machine has put a date on must keep it.
    changed = {key: lane for key, lane in lanes.items() if lane.uptime != stored[key].uptime}
    answers, queued, due = [], [], []
    for each in claims:
        each.ticket = None
        key = site, token, _ = each.site, each.token, each.lane
        own, other = (
            lanes.get(key),
            lanes.get((site, token, ASSETS if each.lane == PAGES else PAGES)),
        )
        pause = paused.get((site, token), 0) - tx.now
        if (wait := max(pause, _wait_for(each, own, other, tx.now))) > 0:
            answers.append(Answer(wait=wait, paused=pause))
            if own and not own.next_run:
                queued.append(
                    dict(of_site=site, of_token=token, of_lane=each.lane, next_run=each.run)
                )
                lanes[key] = own._replace(next_run=each.run)
        else:
            step = own.ends_at - stored[key].ends_at if own and key in stored else 0
            lanes[key] = Lane(
                *key,
                holder=_PENDING,
                next_run=None,
                gap=each.gap,
                gap_to_other_lane=each.gap_to_other_lane,
                **_moment(tx, each.lease),
            )
            answers.append(answer := Answer())
            due.append((each, answer, step))
    _ask_whether_to_skip(tx, [(each.skip_if, answer) for each, answer, _ in due if each.skip_if])
    granted, entries = [(each, step) for each, answer, step in due if not answer.skipped], []
    for (each, step), ticket in zip(granted, tx.new_ids(ledger, len(granted)), strict=True):
        each.ticket, key = ticket, (each.site, each.token, each.lane)
        changed[key] = lanes[key]._replace(holder=ticket)
        row = dict(id=ticket, at=tx.now, site=each.site, token=each.token)
        row["clock_step"] = step if abs(step) > _SURELY_A_STEP / 2 else None
        entries.append(each.entry | row)
    tx.execute_many(_QUEUE, queued)
    tx.upsert(paces, [lane._asdict() for lane in changed.values()])
    tx.execute_many(_RECORD, entries)
    return answers


def _ask_whether_to_skip(tx: Transaction, due: list[tuple[SkipIf, Answer]]) -> None:
    for job in {skip_if.job for skip_if, _ in due}:
        own = [(skip_if.argument, answer) for skip_if, answer in due if skip_if.job is job]
        reasons = job(tx, [argument for argument, _ in own]) or ()
        for (_, answer), reason in zip(own, reasons, strict=True):
            answer.skipped = reason


@_about_the_claim
def renew(tx: Transaction, claims: list[LeaseRequest]) -> list[bool]:
    """Starts each lease afresh, unless it has run out and another has the lane."""
    rows = (_held_by(each) | _moment(tx, each.lease) for each in claims)
    return [bool(tx.execute(_OF_HOLDER, row).rowcount) for row in rows]


@_about_the_claim
def withdraw(tx: Transaction, granted: list[LeaseRequest]) -> None:
    """For requests that were granted, and are not sent after all."""
    release(tx, [outcome(each) for each in granted])
    tx.execute(ledger.delete().where(ledger.c.id.in_([each.ticket for each in granted])))


def record(tx: Transaction, entries: list[dict[str, Any]]) -> None:
    """Ledger rows for requests that someone else will make for us."""
    tx.execute_many(_RECORD, [dict(each, at=tx.now, ended_at=tx.now) for each in entries])


@_about_its_claim
def release(tx: Transaction, outcomes: list[Outcome]) -> None:
    rows = [
        _held_by(each.claim) | _moment(tx, each.ended - tx.local_now) | {"holder": None}
        for each in outcomes
        if each.claim.ticket
    ]
    tx.execute_many(_OF_HOLDER, rows)


@_about_its_claim
def complete(tx: Transaction, outcomes: list[Outcome]) -> None:
    """Adds to each ledger row how its request ended."""
    rows = [
        dict(ticket=each.claim.ticket, ended_at=_at(tx, each), status=each.status, error=each.error)
        for each in outcomes
        if each.claim.ticket
    ]
    tx.execute_many(_COMPLETE, rows)


def outcome(claim: LeaseRequest) -> Outcome:
    return Outcome(claim, time.monotonic(), None, None)


def _at(tx: Transaction, outcome: Outcome) -> float:
    return tx.now - (tx.local_now - outcome.ended)


def asked_before(tx: Transaction, requests: list[tuple[str, float]]) -> list[str | None]:
    """For `SkipIf`: lets each named request through once in its period."""
    last = dict(tx.execute(_ASKED, {"requests": [name for name, _ in requests]}).all())
    reasons: list[str | None] = []
    for name, period in requests:
        is_too_soon = (at := last.get(name, 0)) + period > tx.now
        reasons.append(phrase(f"it was already asked at {iso(at)}") if is_too_soon else None)
    new = [name for (name, _), reason in zip(requests, reasons, strict=True) if not reason]
    tx.upsert(asked, [{"request": name, "at": tx.now} for name in new])
    return reasons


def not_asked(tx: Transaction, requests: list[str]) -> None:
    """Takes back what `asked_before` noted, for requests that never reached their server."""
    tx.execute(asked.delete().where(asked.c.request.in_(requests)))


def _held_by(claim: LeaseRequest) -> dict[str, Any]:
    return dict(of_site=claim.site, ticket=claim.ticket)


def _moment(tx: Transaction, ahead: float) -> dict[str, Any]:
    return dict(ends_at=tx.now + ahead, boot=clock.boot(), uptime=tx.uptime + ahead)


def _by_todays_clock(tx: Transaction, lane: Lane) -> Lane:
    ahead = _LONGEST_LEASE if lane.holder else 0
    if lane.boot == clock.boot() and lane.uptime is not None:
        true = tx.now + lane.uptime - tx.uptime
        is_stepped = not -_SURELY_A_STEP < true - lane.ends_at < clock.SMALLEST_STEP
        moment = true + 2 * clock.TICK if is_stepped else lane.ends_at
    else:
        moment = tx.clock.restated(lane.ends_at, ahead)
    if moment > tx.now + ahead + _SURELY_A_STEP:
        return lane._replace(**_moment(tx, ahead))
    return lane._replace(ends_at=moment)


def _wait_for(claim: LeaseRequest, own: Lane | None, other: Lane | None, now: float) -> float:
    wait = 0.0
    if own:
        courtesy = _COURTESY if own.next_run not in (None, claim.run) else 0
        wait = _wait(own, max(own.gap, claim.gap) + courtesy, now)
    if other and (gap := max(other.gap_to_other_lane, claim.gap_to_other_lane)):
        wait = max(wait, _wait(other, gap, now))
    return wait


def _wait(lane: Lane, gap: float, now: float) -> float:
    wait = lane.ends_at + gap - now
    # A held lane may have been released by now, and is then due in a little under one gap.
    return min(wait, 0.75 * gap) if lane.holder else wait
