"""The operator's configuration: the environment, then the configuration file.

Scrapy settings and spider arguments have no say here, so no single run can change who the bots
claim to be or where they may connect.
"""

import io
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_data_path

from kodybot.errors import StorageError, WrongCall
from kodybot.policy.bots import BOTS, Bot, Identity
from kodybot.utils.files import read_text
from kodybot.utils.permissions import make_private
from kodybot.web.networks import Network
from kodybot.web.urls import BadAddress, from_user, normalise, origin_of

PUBLISHED = "published"
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = ("en", "sv", "da")
"""Those that reports are written in."""
SECRETS_FILE = "secrets.env"
OPERATOR_NEEDED = (
    "Before visiting the public web, say once who you are. Set one of:\n"
    f"  KODYBOT_OPERATOR={PUBLISHED}    (if you are the company whose bot this is)\n"
    "  KODYBOT_OPERATOR=https://example.com/bot    (the address of your own bot page)"
)
_KEYS = {
    "operator",
    "database_url",
    "allow_networks",
    "signature_agent_form",
    "chromium",
    "chromium_sandbox",
    "time_zone",
    "embedding_model",
    "vendor_country",
    "agency_name",
    "agency_logo",
    "agency_language",
    "details",
    "bots",
}
_BOT_FIELDS = {
    "name": (r"[A-Za-z_-]+", "letters, '-' and '_'"),
    "contact": (r"[\w.+-]+@[\w.-]+", "an e-mail address"),
}


@dataclass(frozen=True)
class Config:
    home: Path
    database_url: str
    allow_networks: tuple[Network, ...]
    operator: str | None
    signature_agent_form: str
    chromium: str | None
    chromium_sandbox: bool
    time_zone: ZoneInfo | None
    """None stands for this machine's."""
    embedding_model: str
    """A name on the Hugging Face Hub, or the absolute path of a folder."""
    vendor_country: str | None
    agency_name: str | None
    agency_logo: Path | None
    agency_language: str
    """That of the overview, and of the reports on sites that have no client."""
    details: Mapping[str, Any]
    """What the bot pages say about the operator."""
    bots: Mapping[str, Mapping[str, str]]

    @classmethod
    def load(cls, environ: Mapping[str, str] = os.environ) -> "Config":
        home = _home(environ)
        named = environ.get("KODYBOT_CONFIG")
        path = Path(named).expanduser() if named else home / "config.toml"
        file = _read(path) if named or path.is_file() else {}

        def value(key: str) -> Any:
            return environ.get(f"KODYBOT_{key.upper()}", "").strip() or file.get(key)

        form = str(value("signature_agent_form") or "string").lower()
        if form not in ("string", "dictionary"):
            raise WrongCall(f"signature_agent_form is 'string' or 'dictionary', not {form!r}.")
        return cls(
            home=home,
            database_url=str(value("database_url") or f"sqlite:///{home / 'kodybot.sqlite3'}"),
            allow_networks=_networks(value("allow_networks") or []),
            operator=_operator(str(value("operator") or "")),
            signature_agent_form=form,
            chromium=value("chromium"),
            chromium_sandbox=str(value("chromium_sandbox")).lower() not in ("0", "false"),
            time_zone=_time_zone(value("time_zone")),
            embedding_model=_model(str(value("embedding_model") or EMBEDDING_MODEL)),
            vendor_country=_country(value("vendor_country")),
            agency_name=" ".join(str(value("agency_name") or "").split()) or None,
            agency_logo=_file(environ.get("KODYBOT_AGENCY_LOGO"), file.get("agency_logo"), path),
            agency_language=_language(str(value("agency_language") or "en")),
            details=file.get("details", {}),
            bots=_bots(file.get("bots", {})),
        )

    def folder(self, *parts: str) -> Path:
        """The data folder, or one inside it, made on first use and closed to other users."""
        folder = self.home.joinpath(*parts)
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot use the data folder {folder}: {error.strerror}.") from None
        make_private(self.home)
        make_private(folder)
        return folder

    def identity(self, bot: Bot) -> Identity:
        identity = bot.published
        if self.operator and self.operator != PUBLISHED:
            identity = Identity(identity.name, self.operator, None, origin_of(self.operator))
        own = self.bots.get(bot.published.name, {})
        return identity._replace(
            name=own.get("name", identity.name), contact=own.get("contact", identity.contact)
        )


def saved_secrets() -> dict[str, str]:
    """The variables in the data folder's secrets.env, for runs that have no environment."""
    path = _home(os.environ) / SECRETS_FILE
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    values = dotenv_values(stream=io.StringIO(read_text(path), newline=None), interpolate=False)
    return {name: value for name, value in values.items() if value}


def _home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("KODYBOT_HOME") or user_data_path("kodybot")).expanduser().absolute()


def _model(name: str) -> str:
    folder = Path(name).expanduser()
    return str(folder.absolute()) if name.startswith((".", "~")) or folder.is_dir() else name


def _file(from_environment: str | None, from_file: object, config_file: Path) -> Path | None:
    """A relative path in the configuration file starts from that file's folder."""
    if from_environment:
        return Path(from_environment).expanduser().absolute()
    return config_file.parent / Path(str(from_file)).expanduser() if from_file else None


def _language(code: str) -> str:
    if code.lower() not in LANGUAGES:
        raise WrongCall(f"agency_language is one of {', '.join(LANGUAGES)}, not {code!r}.")
    return code.lower()


def _country(code: object) -> str | None:
    if code and not re.fullmatch(r"[A-Za-z]{2}", str(code)):
        raise WrongCall(f"vendor_country is a two-letter code, such as SE, not {code!r}.")
    return str(code) if code else None


def _time_zone(name: object) -> ZoneInfo | None:
    try:
        return ZoneInfo(str(name)) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise WrongCall(f"time_zone is a name such as Europe/Stockholm, not {name!r}.") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        file = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WrongCall(f"{path} is not valid TOML: {error}.") from None
    file = {key.lower().removeprefix("kodybot_"): value for key, value in file.items()}
    if unknown := sorted(file.keys() - _KEYS):
        raise WrongCall(f"{path}: unknown key {unknown[0]!r}. Known: {', '.join(sorted(_KEYS))}.")
    return file


def _networks(value: object) -> tuple[Network, ...]:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    try:
        return tuple(ip_network(part, strict=False) for part in re.findall(r"[^\s,;]+", text))
    except ValueError as error:
        raise WrongCall(f"KODYBOT_ALLOW_NETWORKS: {error}. Example: 127.0.0.0/8,::1") from None


def _operator(value: str) -> str | None:
    if value.lower() in ("", PUBLISHED):
        return value.lower() or None
    try:
        page = normalise(value)
    except BadAddress:
        page = ""
    # The page goes inside a User-Agent comment, and its origin must serve the key directory.
    if not page.startswith("https://") or re.search(r"[();]", page):
        raise WrongCall(
            f"KODYBOT_OPERATOR is {PUBLISHED!r} or the https address of your bot page "
            f"(without brackets or semicolons), not {value!r}."
        )
    return page if value.endswith("/") else page.removesuffix("/")


def _bots(tables: object) -> dict[str, dict[str, str]]:
    names = {bot.published.name.lower(): bot.published.name for bot in BOTS}
    if not isinstance(tables, dict):
        raise WrongCall("In the configuration, 'bots' holds one table per bot: [bots.KodyBot].")
    for name, table in tables.items():
        if name.lower() not in names or not isinstance(table, dict):
            raise WrongCall(f"[bots.{name}] is not one of: {', '.join(names.values())}.")
        for key, value in table.items():
            if key not in _BOT_FIELDS:
                raise WrongCall(f"[bots.{name}] takes 'name' and 'contact', not {key!r}.")
            pattern, wanted = _BOT_FIELDS[key]
            if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII):
                raise WrongCall(f"[bots.{name}] {key} must be {wanted}, not {value!r}.")
    return {names[name.lower()]: table for name, table in tables.items()}


def secret(name: str) -> str:
    """From the variable, or from the file that NAME_FILE names. Empty if neither is set."""
    file = os.environ.get(f"{name}_FILE")
    value = os.environ.get(name, "").strip() or (read_text(Path(file)).strip() if file else "")
    if not re.fullmatch(r"[!-~]{0,500}", value):
        raise WrongCall(f"{name} must be one word of plain characters, with nothing around it.")
    return value


def service_address(name: str, default: str) -> str:
    """Without a last slash."""
    try:
        return from_user(os.environ.get(name, "").strip() or default).rstrip("/")
    except BadAddress as error:
        raise WrongCall(f"{name} is {error}.") from None
