"""Listing, acknowledging and muting findings, behind `scrapy findings`."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from difflib import get_close_matches
from inspect import getdoc
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.errors import WrongCall
from kodybot.items.findings import ADVICE, SEVERITIES
from kodybot.operations import clients
from kodybot.operations.verdicts import Standing, standings, standings_around
from kodybot.storage import findings, registry
from kodybot.storage.causes import Cause, rank
from kodybot.storage.clients import Clients, Sites, subject_of
from kodybot.storage.database import Database
from kodybot.storage.findings import EVERY_PAGE
from kodybot.storage.tables.verdicts import findings as findings_table
from kodybot.storage.transaction import Transaction
from kodybot.tasks.arguments import address
from kodybot.tasks.checks import CATALOGUE, Check
from kodybot.tasks.loader import all_tasks
from kodybot.utils.terminal import json_line, plain
from kodybot.utils.times import day_bounds, iso
from kodybot.web.urls import authority_of, path_of

LONGEST_NOTE = 500

_COLUMNS = (
    *("id", "client", "site", "severity", "state", "check", "message", "url", "evidence", "fix"),
    *("note", "first_seen", "last_seen", "acknowledged_at", "resolved_at", "muted", "page_count"),
    *("pages", "found_on", "task"),
)


def every_check() -> dict[str, Check]:
    # Each is registered when the task that runs it is imported.
    all_tasks()
    return dict(sorted(CATALOGUE.items()))


def catalogue(as_json: bool) -> list[str]:
    rows = [
        dict(check=id_, severity=each.severity, finds=getdoc(each.rule), fix=each.fix)
        for id_, each in every_check().items()
    ]
    shown = "{check:<28} {severity:<9} {finds}"
    return [json_line(row) if as_json else shown.format(**row) for row in rows]


class Listed(NamedTuple):
    cause: Cause
    standing: Standing
    muted: bool

    @property
    def states(self) -> set[str]:
        """Each word for it that `--state` takes."""
        cause = self.cause
        if cause.ended:
            return {"resolved"}
        known = "muted" if self.muted else "acknowledged" if cause.acknowledged_at else "unhandled"
        return {"open", known, *["new"] * (cause.began >= cause.last_seen)}


class Filter(NamedTuple):
    site: str | None = None
    """Or a client."""
    client: str | None = None
    states: Collection[str] = ("open",)
    severity: str = ADVICE
    """The least."""
    checks: Collection[str] = ()
    since: float | None = None
    until: float | None = None

    @classmethod
    def asked(
        cls,
        site: str | None,
        client: str | None,
        state: Collection[str] | None,
        all: bool,
        severity: str,
        check: Collection[str],
        since: date | None,
        until: date | None,
    ) -> "Filter":
        """From the options of the command, which the server has too."""
        states = (*(state or ["open"]), *["resolved"] * all)
        checks = [one.strip() for each in check for one in each.split(",")]
        return cls(site, client, states, severity, checks, *day_bounds(since, until))

    def takes(self, listed: Listed) -> bool:
        cause = listed.cause
        moments = filter(None, (cause.began, cause.ended))
        return (
            not listed.states.isdisjoint(self.states)
            and rank(cause.lead) >= SEVERITIES.index(self.severity)
            and (not self.checks or any(case.check in self.checks for case in cause.current))
            and any((self.since or 0) <= each <= (self.until or each) for each in moments)
        )


def matching(database: Database, wanted: Filter) -> list[Listed]:
    with database.reading() as connection:
        client = clients.existing(connection, wanted.client) if wanted.client else None
        if wanted.site and not re.search(r"[.:]|localhost", wanted.site):
            clients.existing(connection, wanted.site)
        for check in wanted.checks:
            _require_check(connection, check)
        only_open = "resolved" not in wanted.states
        found = standings(connection, database.now(), wanted.site or wanted.client, only_open)
    return [*filter(wanted.takes, _listed(e for e in found if client in (None, e.client)))]


def _listed(found: Iterable[Standing]) -> Iterator[Listed]:
    for standing in found:
        yield from (Listed(cause, standing, False) for cause in standing.causes)
        yield from (Listed(cause, standing, True) for cause in standing.muted_causes)


def listing(database: Database, listed: list[Listed]) -> list[dict[str, Any]]:
    """Site by site, the worst first."""
    listed.sort(key=lambda e: (e.cause.lead.subject, bool(e.cause.ended), -rank(e.cause.lead)))
    return _records(database, listed)


def page(
    database: Database, wanted: Filter, after: int, most: int
) -> tuple[list[dict[str, Any]], int | None]:
    """Oldest first, and the `after` of the next page if there is one."""
    listed = {each.cause.id: each for each in matching(database, wanted)}
    ids = sorted(id_ for id_ in listed if id_ > after)
    records = _records(database, [listed[id_] for id_ in ids[:most]])
    return records, ids[most - 1] if ids[most:] else None


def as_table(records: list[dict[str, Any]]) -> list[list[Any]]:
    def cell(value: Any) -> Any:
        return " ".join(value) if isinstance(value, list) else "" if value is None else value

    return [list(_COLUMNS), *([cell(record[name]) for name in _COLUMNS] for record in records)]


def numbered(database: Database, typed: list[str]) -> list[Listed]:
    """By the number of any of its pages, as a finding may have been joined with an older one."""
    ids = [int(each) for each in typed if re.fullmatch("[0-9]{1,18}", each)]
    with database.reading() as connection:
        subjects, known_clients = findings.subjects_of(connection, ids), Clients(connection)
        found = subjects and standings_around(connection, database.now(), known_clients, subjects)
    listed = _listed(found or ())
    known = {str(case.id): each for each in listed for case in each.cause.cases}
    for number in typed:
        if number not in known:
            raise WrongCall(f"No finding has the number {number!r}. `scrapy findings` lists them.")
    return list({known[number].cause.id: known[number] for number in typed}.values())


def acknowledge(tx: Transaction, cause: Cause, note: str | None, is_known: bool = True) -> None:
    """Without a note, the one that it has stays."""
    note = " ".join(plain(cause.note if note is None else note).split())
    if len(note) > LONGEST_NOTE:
        raise WrongCall(f"A note has at most {LONGEST_NOTE} characters.")
    tx.lock(name for case in cause.cases for name in findings.findings_of(case.subject))
    values = dict(acknowledged_at=tx.now if is_known else None, note=note if is_known else None)
    statement = findings_table.update().where(findings_table.c.id == bindparam("row"))
    tx.execute_many(statement, [dict(values, row=case.id) for case in cause.cases])


def headline(listed: Listed) -> str:
    return plain(f"no. {listed.cause.id}, {listed.standing.site}: {listed.cause.lead.message}")


def change_mute(tx: Transaction, muting: bool, typed: str, check: str, days: int | None) -> str:
    """A store's own address stands for all its pages."""
    host, c = authority_of(url := address(typed)), findings_table.c
    entries = Sites(registry.entries(tx.connection)).entries
    stores = [subject_of(each.url) for each in entries if host in each.own_hosts]
    at_it = select(c.subject).where((c.subject == url) | (c.url == url)).distinct()
    subjects = set(tx.connection.scalars(at_it)) or set(stores)
    if not subjects:
        raise WrongCall(f"{url} is not on a registered site, and has no findings.")
    _require_check(tx.connection, check)
    page = EVERY_PAGE if url in subjects or (stores and path_of(url) == "/") else url
    where = f"{check} on {page or f'every page of {url}'}"
    if not muting:
        if not sum(findings.unmute(tx, subject, check, page) for subject in subjects):
            raise WrongCall(f"No mute is set for {where}.")
        return f"Unmuted: {where}"
    until = tx.now + min(days, 36500) * 86400 if days else None
    for subject in subjects:
        findings.mute(tx, subject, check, page, until)
    return f"Muted: {where}{f' until {iso(until)[:10]}' if until else ''}"


def _require_check(connection: Connection, check: str) -> None:
    stored = set(connection.scalars(select(findings_table.c.check).distinct()))
    if check not in stored and check not in (known := {*every_check(), *stored}):
        close = get_close_matches(check, known, 1)
        hint = f"Did you mean {close[0]}?" if close else "`scrapy findings checks` lists them."
        raise WrongCall(f"There is no check called {check!r}. {hint}")


def _records(database: Database, listed: list[Listed]) -> list[dict[str, Any]]:
    with database.reading() as connection:
        linked_from = findings.LinkedFrom(connection, (each.cause.lead for each in listed))
    return [_record(each, linked_from(each.cause.lead)) for each in listed]


def _record(listed: Listed, found_on: list[str]) -> dict[str, Any]:
    cause, standing, muted = listed
    state = next(each for each in ("resolved", "new", "open") if each in listed.states)
    return vars(cause.as_finding(state)) | {
        "id": cause.id,
        "client": standing.client.name,
        "site": standing.site,
        "last_seen": iso(cause.last_seen),
        "resolved_at": cause.ended and iso(cause.ended),
        "acknowledged_at": cause.acknowledged_at and iso(cause.acknowledged_at),
        "note": cause.note,
        "found_on": found_on,
        "muted": muted,
        "subject": cause.lead.subject,
        "task": cause.lead.task,
    }


def as_text(record: dict[str, Any]) -> str:
    when = (record["resolved_at"] or record["first_seen"])[:10]
    remarks = (
        f"no. {record['id']}",
        record["client"] != record["site"] and record["client"],
        record["task"],
        f"{'resolved' if record['resolved_at'] else 'since'} {when}",
        record["muted"] and "muted",
        record["acknowledged_at"] and "acknowledged",
    )
    said = ", ".join(filter(None, remarks))
    where = f"On {record['page_count']:,} pages" if record["pages"][1:] else "On"
    pages = record["pages"] if record["pages"][1:] else record["found_on"]
    lines = (
        f"{record['severity']}  {record['check']}  {record['url']}  ({said})",
        f"    {record['message']}",
        *([f"    {where}: {', '.join(pages[:3])}{' …' * bool(pages[3:])}"] if pages else []),
        f"    {record['evidence']}",
        f"    Fix: {record['fix']}",
        *([f"    Note: {record['note']}"] if record["note"] else []),
    )
    return "\n".join(map(plain, lines))
