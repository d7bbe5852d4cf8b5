"""Findings over time: each is new, then open, until a check that ran no longer finds it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.items.findings import Finding
from kodybot.storage.database import Transaction
from kodybot.storage.tables.stores import findings, mutes
from kodybot.utils.times import iso
from kodybot.web.urls import site_of

EVERY_PAGE = ""
"""In place of an address: the check ran, or is muted, for the whole subject."""

_TEXTS = ("check", "url", "about", "severity", "message", "evidence", "fix")
_OPEN = select(findings).where(
    findings.c.subject.in_(bindparam("subjects", expanding=True)), findings.c.resolved_at.is_(None)
)
_MUTES = select(mutes).where(mutes.c.subject.in_(bindparam("subjects", expanding=True)))
_UPDATE = findings.update().where(findings.c.id == bindparam("row"))


class Outcome(NamedTuple):
    """What one run of a task found on one subject, which is a store's or a site's address."""

    task: str
    subject: str
    found: list[Finding]
    checked: Collection[tuple[str, ...]]
    """Each (check, address) or (check, address, about) that ran. Only those resolve a finding."""


class Mutes:
    def __init__(self, connection: Connection, subjects: Iterable[str], now: float) -> None:
        rows = connection.execute(_MUTES, {"subjects": list(subjects)})
        self._keys = {
            (row.subject, row.check, row.url) for row in rows if not row.until or row.until > now
        }

    def cover(self, subject: str, check: str, url: str) -> bool:
        return not self._keys.isdisjoint(((subject, check, url), (subject, check, EVERY_PAGE)))


def settle(tx: Transaction, outcomes: list[Outcome]) -> list[list[Finding]]:
    """Stores each outcome. Returns its findings with their state, less the muted ones."""
    muted = Mutes(tx.connection, {outcome.subject for outcome in outcomes}, tx.now)
    return [
        [each for each in _settle(tx, one) if not muted.cover(one.subject, each.check, each.url)]
        for one in outcomes
    ]


def still_open(tx: Transaction, wanted: list[tuple[str, str]]) -> list[list[Finding]]:
    """For each (task, subject), muted findings included."""
    return [[as_finding(row, "open") for row in _open_rows(tx, *key)] for key in wanted]


def history(connection: Connection, site: str | None = None, resolved: bool = True) -> list[Any]:
    """The rows of `findings`, by subject and then oldest first."""
    query = select(findings).order_by(findings.c.subject, findings.c.id)
    query = query.filter_by(site=site) if site else query
    return list(connection.execute(query if resolved else query.filter_by(resolved_at=None)))


def as_finding(row: Any, state: str) -> Finding:
    texts = {name: getattr(row, name) for name in _TEXTS}
    return Finding(**texts, state=state, first_seen=iso(row.first_seen))


def mute(tx: Transaction, subject: str, check: str, url: str, until: float | None) -> None:
    row = dict(subject=subject, check=check, url=url, site=site_of(subject), until=until)
    tx.upsert(mutes, [row])


def unmute(tx: Transaction, subject: str, check: str, url: str) -> int:
    """`EVERY_PAGE` also lifts the mutes on single pages. Returns how many were lifted."""
    statement = mutes.delete().filter_by(subject=subject, check=check)
    return int(tx.execute(statement.filter_by(url=url) if url else statement).rowcount)


def _open_rows(tx: Transaction, task: str, subject: str) -> list[Any]:
    return [row for row in tx.execute(_OPEN, {"subjects": [subject]}) if row.task == task]


def _settle(tx: Transaction, outcome: Outcome) -> list[Finding]:
    task, subject, found, checked = outcome
    known = {(row.check, row.url, row.about): row for row in _open_rows(tx, task, subject)}
    settled, new, again = [], [], []
    for key, finding in {(each.check, each.url, each.about): each for each in found}.items():
        values = {name: getattr(finding, name) for name in _TEXTS} | {"last_seen": tx.now}
        if row := known.pop(key, None):
            again.append(dict(values, row=row.id))
        else:
            place = dict(task=task, subject=subject, site=site_of(subject))
            new.append(dict(values, **place, first_seen=tx.now))
        first_seen = iso(row.first_seen if row else tx.now)
        settled.append(replace(finding, state="open" if row else "new", first_seen=first_seen))
    gone = [
        row
        for key, row in known.items()
        if key in checked or key[:2] in checked or (row.check, EVERY_PAGE) in checked
    ]
    tx.execute_many(findings.insert(), new)
    tx.execute_many(_UPDATE, again)
    tx.execute_many(_UPDATE, [{"row": row.id, "resolved_at": tx.now} for row in gone])
    return [*settled, *(as_finding(row, "resolved") for row in gone)]
