"""What is registered, in from a spreadsheet and out to one."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kodybot.errors import WrongCall
from kodybot.operations import clients, sites
from kodybot.operations.alerts.recipients import destinations
from kodybot.operations.sheet_layout import Layout, choices, meaning
from kodybot.operations.sites import OPTIONS, WHOLE_SITES, Changes
from kodybot.storage.clients import Client, Clients, bare_host, fold, server_of
from kodybot.storage.registry import ROLES, Entry
from kodybot.storage.transaction import Transaction
from kodybot.tasks.arguments import address_on, split_addresses
from kodybot.utils.terminal import count, plain
from kodybot.web.urls import looks_like_address

COLUMNS = (
    *("client", "language", "url", "role", "status", "platform", "pinned", "market", "hosts"),
    *("feeds", "setting_up", "pixel", "alerts_to", "min_severity"),
)

_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_LISTS = ("url", "pinned", "hosts", "feeds", "adverts")
_SWITCHES = ("setting_up", "pixel")
_MOST_NAMED = 50
_BETWEEN_ADDRESSES = re.compile(r"[,;|](?=/|www\.|$)|\s[|/&+]\s")


def is_file(typed: str) -> bool:
    """`clients.csv` is, and `shop.se/feed.csv` is not unless it is there."""
    path = Path(typed).expanduser()
    if "://" in typed:
        return False
    if path.suffix.lower() in _ENDINGS:
        return len(path.parts) == 1 or not looks_like_address(typed) or path.exists()
    return not looks_like_address(typed) and path.exists()


def rows(known: Clients, entries: list[Entry]) -> list[list[str]]:
    """With the header. Each client's rows stand together."""
    table = [list(map(_heading, COLUMNS))]
    for entry in sorted(entries, key=_order):
        client = known.named.get(entry.client or "")
        values = asdict(entry) | (client._asdict() if client else {})
        table.append([_as_cell(values.get(name)) for name in COLUMNS])
    return table


def differences(before: Clients, after: Clients) -> Iterator[tuple[str, Entry | Client, str]]:
    """Each addition, change and removal, with what it is in words."""
    for name, client in after.named.items():
        if (old := before.named.get(name)) != client:
            said = f"{name}: {_changed(old._asdict(), client._asdict())}" if old else ""
            yield "change" if old else "add", client, f"client {said or clients.describe(client)}"
    known = {(entry.role, entry.url): entry for entry in before.entries}
    for entry in sorted(after.entries, key=_order):
        if not (was := known.get((entry.role, entry.url))):
            yield "add", entry, sites.describe(entry)
        elif was != entry:
            yield (
                "change",
                entry,
                f"{entry.role} {entry.url}: {_changed(asdict(was), asdict(entry))}",
            )
    for name in before.named.keys() - after.named.keys():
        yield "remove", before.named[name], f"client {name}, who has no address left"


@dataclass
class Import:
    """A row says all about its address in the columns that it has, so an empty cell clears."""

    tx: Transaction
    before: Clients
    defaults: Changes
    """From the options, for what a row leaves empty. They may hold `bot` and `role` too."""
    seen: dict[tuple[str, str], int] = field(default_factory=dict)
    """The first row of each (role, address)."""
    _said: dict[tuple[str, ...], tuple[Any, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._entries = {(entry.role, entry.url) for entry in self.before.entries}
        self._spellings = {(role, server_of(url)): url for role, url in sorted(self._entries)}

    @property
    def absent(self) -> list[Entry]:
        return [entry for entry in self.before.entries if (entry.role, entry.url) not in self.seen]

    def take(self, layout: Layout, path: Path) -> None:
        bad: dict[str, list[int]] = {}
        for row, cells in layout.records():
            try:
                if layout.header and any(row.cells[len(layout.header) :]) and row.is_split:
                    raise WrongCall("It has more cells than the header. Is a quote missing?")
                if not (addresses := _value("url", cells.pop("url"))):
                    raise WrongCall("It has no address.")
                for typed in addresses:
                    self._take_row(row.number, typed, cells)
            except WrongCall as error:
                bad.setdefault(plain(str(error)), []).append(row.number)
        now = Clients(self.tx.connection)
        for problem, pair in sites.disputes(now):
            numbers = (self.seen.get((entry.role, entry.url)) for entry in pair)
            bad[problem] = sorted(filter(None, numbers))
        if bad:
            raise WrongCall(_refusal(path, bad))
        if "alerts_to" in layout.columns:
            self._silence(now)

    def _take_row(self, number: int, typed: str, cells: dict[str, str]) -> None:
        given = {name: _value(name, text) for name, text in cells.items() if text}
        values = self.defaults | given
        role = self._role(typed, given.get("bot"), given.get("role"), values)
        url = self._known_as(sites.url_of(typed, role), role)
        if role != "store" and given.get("status") == "off":
            raise WrongCall("Only a store can be turned off. Leave the row out.")
        if role == "store" and "status" not in given:
            # An option must not turn a watch on again that its owner has had turned off.
            if sites.matching(self.tx, url, None, role):
                values.pop("status", None)
            elif "status" not in values:
                raise WrongCall("A store needs a status: a column, or --status connected or trial.")
        # An agency fills in its columns on every row, whether or not they apply.
        changes = {
            name: value
            for name, value in values.items()
            if role in OPTIONS.get(name, ()) or (name == "pinned" and name in given)
        }
        is_first = self.seen.setdefault((role, url), number) == number
        for name in cells.keys() - changes.keys() - {"status", *clients.SETTINGS}:
            if is_first and role in OPTIONS.get(name, ()):
                changes[name] = [] if name in _LISTS else False if name in _SWITCHES else None
        self._agree(number, (role, url), changes)
        entry = sites.add(self.tx, url, ROLES[role], role, changes)
        for advert in (address_on(url, each) for each in given.get("adverts", ())):
            self.seen.setdefault(("advert", advert), number)
            own = {"client": entry.client} | {k: v for k, v in values.items() if k == "pixel"}
            self._agree(number, ("advert", advert), own)
            sites.add(self.tx, advert, "kody", "advert", own)

    def _role(self, typed: str, bot: str | None, role: str | None, values: Changes) -> str:
        if not (bot or role):
            bot, role = self.defaults.get("bot"), self.defaults.get("role")
        if role and bot and ROLES[role] != bot:
            raise WrongCall(f"The type {role} goes with the bot {ROLES[role]}.")
        if role or bot:
            return role or sites.usual_role(bot)
        if values.get("status"):
            return "store"
        server = server_of(sites.url_of(typed, "store"))
        if known := [role for role in WHOLE_SITES if (role, server) in self._spellings]:
            return known[0]
        raise WrongCall(
            "Say what it is: in a column 'type', or with --status connected or trial for "
            "TodasBot's stores, or with --bot kody for other sites."
        )

    def _known_as(self, url: str, role: str) -> str:
        """A site that is written with and without www is registered once."""
        if role not in WHOLE_SITES or (role, url) in self._entries:
            return url
        return self._spellings.setdefault((role, server_of(url)), url)

    def _agree(self, number: int, key: tuple[str, str], changes: Changes) -> None:
        """Rows about one address, or one client, may add to each other but not differ."""
        typed = changes.get("client")
        client = clients.tidy_name(typed) if typed else bare_host(key[1])
        for name, value in changes.items():
            about = ("client", fold(client)) if name in clients.SETTINGS else key
            earlier, row = self._said.get((*about, name), (None, number))
            if isinstance(value, list):
                changes[name] = value = list(dict.fromkeys([*(earlier or ()), *value]))
            elif earlier and value and fold(str(earlier)) != fold(str(value)):
                whom = key[1] if about == key else client
                raise WrongCall(f"Row {row} has another {_heading(name)} for {whom}.")
            if value:
                self._said[*about, name] = (value, row)

    def _silence(self, now: Clients) -> None:
        """Only a file with all of a client's rows can say that it gets no alerts."""
        partly = {entry.client for entry in self.absent}
        for name, client in now.named.items():
            if name not in partly and ("client", fold(name), "alerts_to") not in self._said:
                clients.configure(self.tx, client, {"alerts_to": []})


def _value(name: str, text: str) -> Any:
    if name in _LISTS:
        return split_addresses(_BETWEEN_ADDRESSES.sub(" ", text))
    if name == "alerts_to":
        return list(destinations([text]))
    if name in ("client", "platform"):
        return (name == "platform" and meaning(name, text)) or text
    kind = "switch" if name in _SWITCHES else name
    if name == "market" and re.fullmatch("[A-Za-z]{2}", text):
        return text.upper()
    if not (found := meaning(kind, text)):
        shown = "an address" if "/" in text else repr(text[:40])
        raise WrongCall(
            f"The {_heading(name)} is {shown}, and can be: {', '.join(choices(kind))}. "
            "If the column means something else, give it another heading."
        )
    return found == "yes" if name in _SWITCHES else found


def _heading(name: str) -> str:
    return "type" if name == "role" else name.replace("_", " ")


def _as_cell(value: Any) -> str:
    return (
        " ".join(value)
        if isinstance(value, list | tuple)
        else "yes"
        if value is True
        else value or ""
    )


def _changed(old: dict[str, Any], new: dict[str, Any]) -> str:
    return "; ".join(
        f"{_heading(name)} {_as_cell(old[name]) or 'none'} → {_as_cell(new[name]) or 'none'}"
        for name in COLUMNS
        if old.get(name) != new.get(name)
    )


def _order(entry: Entry) -> tuple[bool, str, bool, str]:
    return not entry.client, fold(entry.client or ""), entry.role not in WHOLE_SITES, entry.url


def _refusal(path: Path, bad: dict[str, list[int]]) -> str:
    total = len({number for numbers in bad.values() for number in numbers})
    lines = [f"Nothing was changed, as {path} has {count(total, 'bad row')}."]
    for problem, numbers in sorted(bad.items(), key=lambda each: each[1])[:_MOST_NAMED]:
        more = f" and {len(numbers) - 10:,} more" if numbers[10:] else ""
        lines.append(
            f"Row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}: {problem}"
        )
    return "\n".join([*lines, *["…"] * (len(bad) > _MOST_NAMED)])
