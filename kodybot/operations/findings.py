"""Listing and muting findings, behind `scrapy findings`."""

import pkgutil
from dataclasses import asdict
from difflib import get_close_matches
from importlib import import_module
from inspect import getdoc
from typing import Any

from sqlalchemy import select

from kodybot.errors import WrongCall
from kodybot.items.findings import SEVERITIES
from kodybot.storage import findings, registry
from kodybot.storage.database import Database, Transaction
from kodybot.storage.findings import EVERY_PAGE
from kodybot.storage.tables.stores import findings as table
from kodybot.tasks.arguments import address, site_named
from kodybot.todas import checks
from kodybot.todas.checks.base import CATALOGUE, Check
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso
from kodybot.web.urls import authority_of, path_of, site_of


def every_check() -> dict[str, Check]:
    for module in pkgutil.iter_modules(checks.__path__):
        import_module(f"{checks.__name__}.{module.name}")
    return dict(sorted(CATALOGUE.items()))


def catalogue(as_json: bool) -> list[str]:
    rows = [
        dict(check=id_, severity=each.severity, finds=getdoc(each.rule), fix=each.fix)
        for id_, each in every_check().items()
    ]
    shown = "{check:<28} {severity:<9} {finds}"
    return [json_line(row) if as_json else shown.format(**row) for row in rows]


def listing(database: Database, typed: str | None, resolved: bool, as_json: bool) -> list[str]:
    with database.reading() as connection:
        rows = findings.history(connection, typed and site_of(address(typed)), resolved)
        mutes = findings.Mutes(connection, {row.subject for row in rows}, database.now())
    rows.sort(key=lambda row: (row.subject, bool(row.resolved_at), -SEVERITIES.index(row.severity)))
    records = [_record(row, mutes.cover(row.subject, row.check, row.url)) for row in rows]
    if as_json:
        return list(map(json_line, records))
    return [*map(_as_text, records), f"{count(len(rows), 'finding')}."]


def page(
    database: Database, typed: str | None, resolved: bool, after: int, most: int
) -> tuple[list[dict[str, Any]], int | None]:
    """Oldest first, and the `after` of the next page if there is one."""
    c = table.c
    query = select(table).where(c.id > after).order_by(c.id).limit(most + 1)
    query = query.where(c.site == site_named(typed)) if typed else query
    with database.reading() as connection:
        rows = connection.execute(query if resolved else query.filter_by(resolved_at=None)).all()
        mutes = findings.Mutes(connection, {row.subject for row in rows}, database.now())
    records = [_record(row, mutes.cover(row.subject, row.check, row.url)) for row in rows[:most]]
    return records, rows[most - 1].id if rows[most:] else None


def change_mute(tx: Transaction, muting: bool, typed: str, check: str, days: int | None) -> str:
    """A store's own address stands for all its pages."""
    url, rows = address(typed), findings.history(tx.connection)
    host = authority_of(url)
    stores = [s.url for s in registry.entries(tx.connection, "store") if host in s.own_hosts]
    subjects = {row.subject for row in rows if url in (row.subject, row.url)} or set(stores)
    if not subjects:
        raise WrongCall(f"{url} is not in a registered store, and has no findings.")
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


def _record(row: Any, muted: bool) -> dict[str, Any]:
    state = "resolved" if row.resolved_at else "new" if row.first_seen == row.last_seen else "open"
    return asdict(findings.as_finding(row, state)) | {
        "last_seen": iso(row.last_seen),
        "resolved_at": row.resolved_at and iso(row.resolved_at),
        "muted": muted,
        "subject": row.subject,
        "task": row.task,
    }


def _as_text(record: dict[str, Any]) -> str:
    when = (record["resolved_at"] or record["first_seen"])[:10]
    state = (
        f"{'resolved' if record['resolved_at'] else 'since'} {when}{', muted' * record['muted']}"
    )
    lines = (
        f"{record['severity']}  {record['check']}  {record['url']}  ({record['task']}, {state})",
        f"    {record['message']}",
        f"    {record['evidence']}",
        f"    Fix: {record['fix']}",
    )
    return "\n".join(map(plain, lines))
