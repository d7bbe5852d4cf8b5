"""Listing and muting findings, behind `scrapy findings`."""

from dataclasses import asdict
from difflib import get_close_matches
from inspect import getdoc
from typing import Any

from sqlalchemy import Connection

from kodybot.errors import WrongCall
from kodybot.operations.verdicts import standings
from kodybot.storage import findings, registry
from kodybot.storage.causes import Cause, rank
from kodybot.storage.clients import Sites, subject_of
from kodybot.storage.database import Database, Transaction
from kodybot.storage.findings import EVERY_PAGE
from kodybot.tasks.arguments import address
from kodybot.tasks.checks import CATALOGUE, Check
from kodybot.tasks.loader import all_tasks
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso
from kodybot.web.urls import authority_of, path_of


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


def listing(database: Database, typed: str | None, resolved: bool, as_json: bool) -> list[str]:
    listed = _causes(database, typed, resolved)
    listed.sort(key=lambda each: (each[0].lead.subject, bool(each[0].ended), -rank(each[0].lead)))
    records = _records(database, listed)
    if as_json:
        return list(map(json_line, records))
    return [*map(_as_text, records), f"{count(len(records), 'finding')}."]


def page(
    database: Database, typed: str | None, resolved: bool, after: int, most: int
) -> tuple[list[dict[str, Any]], int | None]:
    """Oldest first, and the `after` of the next page if there is one."""
    listed = {each[0].id: each for each in _causes(database, typed, resolved)}
    ids = sorted(id_ for id_ in listed if id_ > after)
    records = _records(database, [listed[id_] for id_ in ids[:most]])
    return records, ids[most - 1] if ids[most:] else None


def _causes(database: Database, typed: str | None, resolved: bool) -> list[tuple[Cause, bool]]:
    """Each with whether it is muted."""
    with database.reading() as connection:
        clients = standings(connection, database.now(), typed)
    return [
        (cause, is_muted)
        for client in clients
        for is_muted, causes in ((False, client.causes), (True, client.muted_causes))
        for cause in causes
        if resolved or not cause.ended
    ]


def change_mute(tx: Transaction, muting: bool, typed: str, check: str, days: int | None) -> str:
    """A store's own address stands for all its pages."""
    url, rows = address(typed), findings.history(tx.connection)
    host = authority_of(url)
    entries = Sites(registry.entries(tx.connection)).entries
    stores = [subject_of(each.url) for each in entries if host in each.own_hosts]
    subjects = {row.subject for row in rows if url in (row.subject, row.url)} or set(stores)
    if not subjects:
        raise WrongCall(f"{url} is not on a registered site, and has no findings.")
    if check not in (known := {*every_check(), *(row.check for row in rows)}):
        close = get_close_matches(check, known, 1)
        hint = f"Did you mean {close[0]}?" if close else "`scrapy findings checks` lists them."
        raise WrongCall(f"There is no check called {check!r}. {hint}")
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


def _records(database: Database, listed: list[tuple[Cause, bool]]) -> list[dict[str, Any]]:
    with database.reading() as connection:
        return [_record(connection, cause, muted) for cause, muted in listed]


def _record(connection: Connection, cause: Cause, muted: bool) -> dict[str, Any]:
    state = "resolved" if cause.ended else "new" if cause.began >= cause.last_seen else "open"
    return asdict(cause.as_finding(state)) | {
        "last_seen": iso(cause.last_seen),
        "resolved_at": cause.ended and iso(cause.ended),
        "found_on": findings.linked_from(connection, cause.lead),
        "muted": muted,
        "subject": cause.lead.subject,
        "task": cause.lead.task,
    }


def _as_text(record: dict[str, Any]) -> str:
    when = (record["resolved_at"] or record["first_seen"])[:10]
    state = (
        f"{'resolved' if record['resolved_at'] else 'since'} {when}{', muted' * record['muted']}"
    )
    where = f"On {record['page_count']:,} pages" if record["pages"][1:] else "On"
    pages = record["pages"] if record["pages"][1:] else record["found_on"]
    lines = (
        f"{record['severity']}  {record['check']}  {record['url']}  ({record['task']}, {state})",
        f"    {record['message']}",
        *([f"    {where}: {', '.join(pages[:3])}{' …' * bool(pages[3:])}"] if pages else []),
        f"    {record['evidence']}",
        f"    Fix: {record['fix']}",
    )
    return "\n".join(map(plain, lines))
