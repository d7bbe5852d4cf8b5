"""The rules for registering an address, behind `scrapy sites`."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from kodybot.errors import WrongCall
from kodybot.operations import clients
from kodybot.parsing.shop_page import role_of
from kodybot.storage import clients as stored_clients
from kodybot.storage import registry
from kodybot.storage.clients import ADVERT_TASKS, Clients, Sites, bare_host, subject_of
from kodybot.storage.findings import findings_of
from kodybot.storage.registry import MOST_PINNED, ROLES, Entry
from kodybot.storage.tables.kody import link_places
from kodybot.storage.tables.verdicts import findings, visits
from kodybot.storage.transaction import Transaction
from kodybot.tasks.arguments import address, address_on
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso
from kodybot.web.urls import authority_of, origin_of, path_of, redact

WHOLE_SITES = ("store", "customer")
OPTIONS = {
    "pixel": ("advert",),
    **dict.fromkeys(("status", "hosts", "feeds", "market", "setting_up"), ("store",)),
    **dict.fromkeys(("platform", "pinned", "pin", "unpin"), WHOLE_SITES),
    **dict.fromkeys(("client", *clients.SETTINGS), tuple(ROLES)),
}
"""Each detail, and the roles that have it."""

Changes = dict[str, Any]


def add(tx: Transaction, typed: str, bot: str | None, role: str | None, changes: Changes) -> Entry:
    if not bot:
        raise WrongCall("Say which bot it is for: --bot kody, codai or todas.")
    role = role or usual_role(bot)
    if ROLES[role] != bot:
        raise WrongCall(f"--as {role} goes with --bot {ROLES[role]}.")
    known = matching(tx, typed, bot, role)
    if role == "store" and not known and "status" not in changes:
        raise WrongCall("A store needs --status connected or --status trial.")
    return _save(tx, known[0] if known else Entry(role, url_of(typed, role), tx.now), changes)


def change(
    tx: Transaction, typed: str, bot: str | None, role: str | None, changes: Changes
) -> list[Entry]:
    """In each role that the address has and the changes are for."""
    if not changes:
        raise WrongCall("Say what to change, such as --status off.")
    found = _registered(tx, typed, bot, role)
    fitting = [each for each in found if all(each.role in OPTIONS[name] for name in changes)]
    # A page's address also names its site, which is meant only if the page is not registered.
    exact = [each for each in fitting if each.url == address(typed)]
    return [_save(tx, entry, changes) for entry in exact or fitting or found]


def remove(tx: Transaction, typed: str, bot: str | None, role: str | None) -> Entry:
    found = _registered(tx, typed, bot, role)
    entry, *others = [each for each in found if each.url == address(typed)] or found
    if others:
        roles = " and ".join(f"{ROLES[each.role]} {each.role}" for each in (entry, *others))
        raise WrongCall(f"{typed} is registered as {roles}. Choose with --bot and --as.")
    registry.remove(tx, entry)
    _forget(tx, entry)
    return entry


def conclude(tx: Transaction) -> Clients:
    """After the last change. A client goes with its last address."""
    known = Clients(tx.connection)
    for problem, _ in disputes(known):
        raise WrongCall(problem)
    in_use = {entry.client for entry in known.entries}
    stored_clients.remove(tx, [known.named.pop(name) for name in known.named.keys() - in_use])
    return known


def disputes(known: Clients) -> Iterator[tuple[str, tuple[Entry, Entry]]]:
    """Where two entries give one site to two clients."""
    firsts: dict[str, Entry] = {}
    for entry in known.entries:
        if entry.client and entry.role in WHOLE_SITES:
            pair = firsts.setdefault(site := known.sites.of(entry.url), entry), entry
            if pair[0].client != entry.client:
                both = " and ".join(f"the {each.role} of {each.client}" for each in pair)
                yield f"A site has one client, and {site} would be {both}.", pair


def matching(tx: Transaction, typed: str | None, bot: str | None, role: str | None) -> list[Entry]:
    urls = {each: url_of(typed, each) for each in ([role] if role else ROLES) if typed}
    return [
        entry
        for entry in registry.entries(tx.connection, role, *urls.values())
        if bot in (None, ROLES[entry.role]) and urls.get(entry.role, entry.url) == entry.url
    ]


def describe(entry: Entry) -> str:
    since = f"trial since {iso(entry.trial_started_at or 0)[:10]}"
    details = (
        entry.client and f"client {entry.client}",
        since if entry.status == "trial" else entry.status,
        entry.pixel and "with pixel",
        entry.market and f"market {entry.market}",
        entry.setting_up and "being set up",
        entry.platform and f"on {entry.platform}",
        count(len(entry.pinned), "pinned page") if entry.pinned else "",
        *(f"host {host}" for host in entry.hosts),
        *(f"feed {feed}" for feed in entry.feeds),
    )
    said = ", ".join(detail for detail in details if detail)
    return f"{ROLES[entry.role]} {entry.role}  {entry.url}  {said}".rstrip()


def as_json(entry: Entry) -> str:
    record = {
        name: value
        for name, value in asdict(entry).items()
        if entry.role in OPTIONS.get(name, ROLES)
    }
    times = {name: record[name] and iso(record[name]) for name in ("added_at", "trial_started_at")}
    return json_line({"bot": ROLES[entry.role], **record, **times})


def _forget(tx: Transaction, entry: Entry, advert_tasks: tuple[str, ...] = ADVERT_TASKS) -> None:
    """Nothing will look at it again, so nothing may stay open."""
    subject, bot = subject_of(entry.url), ROLES[entry.role]
    tx.lock(findings_of(subject))
    for table in (findings, visits):
        rows = table.delete().filter_by(subject=subject, bot=bot)
        if table is findings:
            rows = rows.filter_by(resolved_at=None)
        if entry.role == "advert":
            tx.execute(rows.where(table.c.task.in_(advert_tasks)).filter_by(url=redact(entry.url)))
        elif entry.role in WHOLE_SITES:
            tx.execute(rows.where(table.c.task.not_in(ADVERT_TASKS)))
    if entry.role == "customer":
        tx.execute(link_places.delete().filter_by(subject=subject))


def usual_role(bot: str | None) -> str:
    return next(name for name in ROLES if ROLES[name] == bot)


def url_of(typed: str, role: str) -> str:
    return f"{origin_of(address(typed))}/" if role in WHOLE_SITES else address(typed)


def _registered(tx: Transaction, typed: str, bot: str | None, role: str | None) -> list[Entry]:
    found = matching(tx, typed, bot, role)
    if not found:
        raise WrongCall(
            f"{typed} is not registered{f' as a {role}' if role else ''}. See `scrapy sites list`."
        )
    return found


def _save(tx: Transaction, entry: Entry, changes: Changes) -> Entry:
    for name in changes:
        if entry.role not in OPTIONS[name]:
            option = {"hosts": "host", "feeds": "feed"}.get(name, name)
            roles = " and ".join(f"{role}s" for role in OPTIONS[name])
            raise WrongCall(f"--{option.replace('_', '-')} is for {roles}, not {entry.role}s.")
    if entry.pixel and changes.get("pixel") is False:
        _forget(tx, entry, ADVERT_TASKS[1:])
    settings = {name: changes[name] for name in clients.SETTINGS if name in changes}
    entry = replace(entry, **{name: changes[name] for name in changes.keys() & vars(entry)})
    # A site without a client is its own.
    owner = entry.client or (bare_host(entry.url) if settings else None)
    entry.client = clients.configure(tx, clients.named(tx, owner), settings).name if owner else None
    entry.platform = plain(entry.platform or "").strip().lower()[:40] or None
    entry.hosts = list(dict.fromkeys(origin_of(address(host)) for host in entry.hosts if host))
    entry.feeds = list(dict.fromkeys(address(feed) for feed in entry.feeds if feed))
    if entry.market and not re.fullmatch(r"[A-Z]{2}", entry.market):
        raise WrongCall(f"--market is a two-letter country code, such as SE, not {entry.market!r}.")
    # A trial that is turned off and on again does not start over.
    if entry.status == "trial" and not entry.trial_started_at:
        entry.trial_started_at = tx.now
    if "pinned" in changes or "pin" in changes:
        entry.pinned = _pin(tx, entry, [*entry.pinned, *changes.get("pin", ())])
    for typed in changes.get("unpin", ()):
        if (path := path_of(url := address_on(entry.url, typed))) not in entry.pinned:
            raise WrongCall(f"{redact(url)} is not pinned. `sites remove` takes an advert away.")
        entry.pinned = [each for each in entry.pinned if each != path]
    registry.save(tx, entry)
    return entry


def _pin(tx: Transaction, entry: Entry, named: list[str]) -> list[str]:
    """Those for the night watch. Its bot page promises no others, so they become adverts."""
    urls = dict.fromkeys(address_on(entry.url, typed) for typed in named)
    if len(urls) > MOST_PINNED:
        raise WrongCall(f"A site can have {MOST_PINNED} pinned pages, not {len(urls):,}.")
    sites, pinned = Sites([entry]), []
    for url in urls:
        if sites.of(url) != sites.of(entry.url):
            raise WrongCall(f"The pinned page {redact(url)} is not on {authority_of(entry.url)}.")
        if entry.role == "store" and role_of(url) != "page":
            pinned.append(path_of(url))
        elif not matching(tx, url, None, "advert"):
            _save(tx, Entry("advert", url, tx.now, client=entry.client), {})
    return list(dict.fromkeys(pinned))
