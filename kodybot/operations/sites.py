"""The rules for registering an address, behind `scrapy sites`."""

import re
from dataclasses import asdict, replace
from typing import Any

from kodybot.errors import WrongCall
from kodybot.storage import registry
from kodybot.storage.clients import subject_of
from kodybot.storage.database import Transaction
from kodybot.storage.registry import ROLES, Entry
from kodybot.storage.tables.kody import link_places
from kodybot.storage.tables.verdicts import findings, visits
from kodybot.tasks.arguments import address
from kodybot.utils.terminal import json_line
from kodybot.utils.times import iso
from kodybot.web.urls import origin_of, redact

OPTIONS = {
    "pixel": "advert",
    **dict.fromkeys(("status", "hosts", "feeds", "market", "setting_up"), "store"),
}
"""Each detail, and the role that has it."""

Changes = dict[str, Any]

_WHOLE_SITES = ("store", "customer")
_ADVERT_TASKS = ("kody_destination_check", "kody_pixel_check")


def add(tx: Transaction, typed: str, bot: str | None, role: str | None, changes: Changes) -> Entry:
    if not bot:
        raise WrongCall("Say which bot it is for: --bot kody, codai or todas.")
    role = role or next(name for name in ROLES if ROLES[name] == bot)
    if ROLES[role] != bot:
        raise WrongCall(f"--as {role} goes with --bot {ROLES[role]}.")
    known = matching(tx, typed, bot, role)
    if role == "store" and not known and "status" not in changes:
        raise WrongCall("A store needs --status connected or --status trial.")
    return _save(tx, known[0] if known else Entry(role, _url(typed, role), tx.now), changes)


def change(
    tx: Transaction, typed: str, bot: str | None, role: str | None, changes: Changes
) -> Entry:
    if not changes:
        raise WrongCall("Say what to change, such as --status off.")
    return _save(tx, _one(tx, typed, bot, role or OPTIONS[next(iter(changes))]), changes)


def remove(tx: Transaction, typed: str, bot: str | None, role: str | None, _: Changes) -> Entry:
    registry.remove(tx, entry := _one(tx, typed, bot, role))
    _forget(tx, entry)
    return entry


def matching(tx: Transaction, typed: str | None, bot: str | None, role: str | None) -> list[Entry]:
    return [
        entry
        for entry in registry.entries(tx.connection, role)
        if bot in (None, ROLES[entry.role]) and (not typed or entry.url == _url(typed, entry.role))
    ]


def describe(entry: Entry) -> str:
    since = f"trial since {iso(entry.trial_started_at or 0)[:10]}"
    details = (
        since if entry.status == "trial" else entry.status,
        entry.pixel and "with pixel",
        entry.market and f"market {entry.market}",
        entry.setting_up and "being set up",
        *(f"host {host}" for host in entry.hosts),
        *(f"feed {feed}" for feed in entry.feeds),
    )
    said = ", ".join(detail for detail in details if detail)
    return f"{ROLES[entry.role]} {entry.role}  {entry.url}  {said}".rstrip()


def as_json(entry: Entry) -> str:
    record = {
        name: value
        for name, value in asdict(entry).items()
        if OPTIONS.get(name, entry.role) == entry.role
    }
    times = {name: record[name] and iso(record[name]) for name in ("added_at", "trial_started_at")}
    return json_line({"bot": ROLES[entry.role], **record, **times})


def _forget(tx: Transaction, entry: Entry, advert_tasks: tuple[str, ...] = _ADVERT_TASKS) -> None:
    """Nothing will look at it again, so nothing may stay open."""
    subject, bot = subject_of(entry.url), ROLES[entry.role]
    for table in (findings, visits):
        rows = table.delete().filter_by(subject=subject, bot=bot)
        if table is findings:
            rows = rows.filter_by(resolved_at=None)
        if entry.role == "advert":
            tx.execute(rows.where(table.c.task.in_(advert_tasks)).filter_by(url=redact(entry.url)))
        elif entry.role in _WHOLE_SITES:
            tx.execute(rows.where(table.c.task.not_in(_ADVERT_TASKS)))
    if entry.role == "customer":
        tx.execute(link_places.delete().filter_by(subject=subject))


def _url(typed: str, role: str) -> str:
    return f"{origin_of(address(typed))}/" if role in _WHOLE_SITES else address(typed)


def _one(tx: Transaction, typed: str, bot: str | None, role: str | None) -> Entry:
    found = matching(tx, typed, bot, role)
    if len(found) > 1:
        roles = " and ".join(f"{ROLES[entry.role]} {entry.role}" for entry in found)
        raise WrongCall(f"{typed} is registered as {roles}. Choose with --bot and --as.")
    if not found:
        raise WrongCall(
            f"{typed} is not registered{f' as a {role}' if role else ''}. See `scrapy sites list`."
        )
    return found[0]


def _save(tx: Transaction, entry: Entry, changes: Changes) -> Entry:
    for name in changes:
        if OPTIONS[name] != entry.role:
            option = {"hosts": "host", "feeds": "feed"}.get(name, name).replace("_", "-")
            raise WrongCall(f"--{option} is for {OPTIONS[name]}s, not {entry.role}s.")
    if entry.pixel and changes.get("pixel") is False:
        _forget(tx, entry, _ADVERT_TASKS[1:])
    entry = replace(entry, **changes)
    entry.hosts = list(dict.fromkeys(origin_of(address(host)) for host in entry.hosts if host))
    entry.feeds = list(dict.fromkeys(address(feed) for feed in entry.feeds if feed))
    if entry.market and not re.fullmatch(r"[A-Z]{2}", entry.market):
        raise WrongCall(f"--market is a two-letter country code, such as SE, not {entry.market!r}.")
    # A trial that is turned off and on again does not start over.
    if entry.status == "trial" and not entry.trial_started_at:
        entry.trial_started_at = tx.now
    registry.save(tx, entry)
    return entry
