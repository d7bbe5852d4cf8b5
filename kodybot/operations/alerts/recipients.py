"""Who is told, where, and of what."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from kodybot.errors import WrongCall
from kodybot.items.findings import ADVICE, SEVERITIES
from kodybot.storage.clients import Client, named
from kodybot.storage.database import Database
from kodybot.utils.translation import ENGLISH

if TYPE_CHECKING:
    from kodybot.services.messages import Channel

WEBHOOK, ALERTS_TO, MIN_SEVERITY = (
    "KODYBOT_WEBHOOK_URL",
    "KODYBOT_ALERTS_TO",
    "KODYBOT_MIN_SEVERITY",
)

_WEBHOOK_VARIABLE = re.compile(r"KODYBOT_WEBHOOK_[A-Z0-9_]+").fullmatch
_MAIL_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+").fullmatch
_WITH_NAME = re.compile(r"[^<>,;@\n]*<([^<>]*)>")


class Reader(NamedTuple):
    client: Client | None = None
    """None for the operator, who is told of all."""
    min_severity: str = ADVICE

    @classmethod
    def of(cls, client: Client) -> "Reader":
        return cls(client, client.min_severity)

    @property
    def language(self) -> str:
        return self.client.language if self.client else ENGLISH

    def wants(self, client: Client, severity: str) -> bool:
        is_enough = SEVERITIES.index(severity) >= SEVERITIES.index(self.min_severity)
        return is_enough and self.client in (None, client)


def recipients(database: Database) -> dict[str, list[Reader]]:
    """By destination, the operator's first. Several clients may have the same contact."""
    floor = os.environ.get(MIN_SEVERITY, "").strip().lower() or ADVICE
    if floor not in SEVERITIES:
        raise WrongCall(f"{MIN_SEVERITY} is one of: {', '.join(SEVERITIES)}.")
    found = {each: [Reader(None, floor)] for each in operator_destinations()}
    with database.reading() as connection:
        for client in named(connection).values():
            for each in client.alerts_to:
                found.setdefault(each, []).append(Reader.of(client))
    return found


def operator_destinations() -> tuple[str, ...]:
    return destinations([WEBHOOK if _value(WEBHOOK) else "", _value(ALERTS_TO)])


def destinations(typed: list[str]) -> tuple[str, ...]:
    """A wrong one is never repeated, as it may be a webhook's address."""
    found = re.findall(r"[^\s,;]+", _WITH_NAME.sub(r" \1 ", ",".join(typed)))
    found = [each.removeprefix("mailto:") for each in found]
    if not all(_MAIL_ADDRESS(each) or _WEBHOOK_VARIABLE(each) for each in found):
        raise WrongCall(
            "Alerts go to e-mail addresses, and to variables such as KODYBOT_WEBHOOK_ACME. "
            "A webhook's address is a secret: put it in that variable, in secrets.env."
        )
    return tuple(dict.fromkeys(found))


def is_mail(destination: str) -> bool:
    return "@" in destination


def channel_to(destination: str) -> "Channel":
    from kodybot.services.mail import Mail
    from kodybot.services.webhook import webhook_at

    if is_mail(destination):
        return Mail(destination)
    if not (url := _value(destination)):
        raise WrongCall(f"{destination} is not set. Put its webhook's address in secrets.env.")
    return webhook_at(url, destination)


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()
