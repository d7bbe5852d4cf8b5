"""A task's `-a` arguments: typed, and checked before anything is sent."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from kodybot.errors import WrongCall
from kodybot.items.findings import Severity
from kodybot.tasks.table import read_table
from kodybot.utils.files import read_text
from kodybot.web.urls import BadAddress, from_user, origin_of, redact, site_of

_FROM_SCRAPYD = ("_job", "_version")
# A comma may be part of an address, so it separates only before a space or the next scheme.
_SEPARATOR = re.compile(r"[,;]?\s+|[,;](?=https?://)")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    may_be_empty: ClassVar[frozenset[str]] = frozenset()

    url: str = ""
    urls: Path | None = None
    fail_on: Severity | None = None

    @classmethod
    def parse(cls, task: str, given: Mapping[str, Any]) -> Self:
        # An unset variable in a script must not widen a call to all that is registered.
        for key in given.keys() & cls.model_fields.keys() - cls.may_be_empty:
            if isinstance(value := given[key], str) and not value.strip():
                raise WrongCall(f"-a {key}= is empty. Give it a value, or leave it out.")
        try:
            return cls(
                **{name: value for name, value in given.items() if name not in _FROM_SCRAPYD}
            )
        except ValidationError as error:
            problem = error.errors()[0]
        if not problem["loc"]:
            raise WrongCall(f"{task}: {problem['msg'].removeprefix('Value error, ')}.")
        name = problem["loc"][0]
        if problem["type"] == "missing":
            raise WrongCall(f"{task} needs -a {name}=...")
        if problem["type"] == "extra_forbidden":
            raise WrongCall(
                f"{task} has no argument {name!r}. It takes: {', '.join(cls.model_fields)}."
            )
        raise WrongCall(f"-a {name}={problem['input']}: {problem['msg']}.")

    def listed(self, path: Path) -> Iterable[str]:
        return read_table(read_text(path), str(path)).addresses

    def addresses(self) -> "Addresses":
        typed = split_addresses(self.url)
        if self.url and not typed:
            raise WrongCall(f"-a url={self.url} holds no address.")
        if self.urls:
            typed += self.listed(self.urls)
        addresses = Addresses()
        for each in typed:
            try:
                addresses.good[from_user(each)] = None
            except BadAddress as error:
                addresses.bad[_without_secrets(each)] = str(error)
        if addresses.bad and not addresses.good:
            named = " ".join(addresses.bad)[:200]
            raise WrongCall(f"{named!r} is {next(iter(addresses.bad.values()))}.")
        return addresses


@dataclass
class Addresses:
    good: dict[str, None] = field(default_factory=dict)
    """Normalised, in order, each once."""
    bad: dict[str, str] = field(default_factory=dict)
    """What was typed, and what is wrong with it."""


def address(typed: str) -> str:
    """One address that a call cannot do without."""
    try:
        return from_user(typed)
    except BadAddress as error:
        raise WrongCall(f"{_without_secrets(typed)[:200]!r} is {error}.") from None


def address_on(site: str, typed: str) -> str:
    """Like `address`, but a path is taken to be on the site."""
    return address(origin_of(site) + typed if typed.startswith("/") else typed)


def split_addresses(typed: str) -> list[str]:
    return [*filter(None, _SEPARATOR.split(typed.strip()))]


def site_named(typed: str) -> str:
    """The site of a name or an address."""
    return site_of(address_named(typed))


def address_named(typed: str) -> str:
    bare_ipv6 = typed.count(":") > 1 and "/" not in typed and "[" not in typed
    return address(f"[{typed}]" if bare_ipv6 else typed)


def _without_secrets(typed: str) -> str:
    return redact(re.sub(r"//[^/]*@", "//", typed))
