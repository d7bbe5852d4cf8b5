"""Who is calling, and how often they may."""

import math
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import IPv6Address, ip_address, ip_network

from fastapi import HTTPException, Request

from kodybot.config import Config
from kodybot.utils.files import read_text

KEYS_VARIABLE, KEYS_FILE = "KODYBOT_API_KEYS", "api-keys.txt"

_MOST_CLIENTS = 100_000


@dataclass(frozen=True)
class Caller:
    client: str
    has_key: bool

    def require_key(self, what: str) -> None:
        if not self.has_key:
            raise _unauthorised(f"{what} needs an API key, sent as `Authorization: Bearer KEY`.")


def api_keys(config: Config) -> list[str]:
    """Read each time, so that a key is given or withdrawn without a restart."""
    path = config.home / KEYS_FILE
    lines = read_text(path).splitlines() if path.exists() else []
    listed = [word for line in lines for word in line.partition("#")[0].split()]
    return re.findall(r"[^\s,]+", os.environ.get(KEYS_VARIABLE, "")) + listed


def identify(config: Config, request: Request) -> Caller:
    """A wrong key is refused even where none is needed, so that its owner finds out."""
    given = _key_in(request.headers)
    if given and not any(compare_digest(given.encode(), key.encode()) for key in api_keys(config)):
        raise _unauthorised("That API key is not known here.")
    return Caller(client_of(request), bool(given))


def client_of(request: Request) -> str:
    host = request.client.host if request.client else ""
    try:
        ip = ip_address(host)
    except ValueError:
        return host
    if isinstance(ip, IPv6Address):
        # One subscriber has a whole /64.
        return str(ip.ipv4_mapped or ip_network((int(ip), 64), strict=False))
    return host


class RateLimit:
    """At most so many uses by one client in any stretch of so many seconds."""

    def __init__(self, most: int, seconds: float, what: str) -> None:
        self._most, self._seconds, self._what = most, seconds, what
        self._uses: dict[str, list[float]] = {}

    def spend(self, client: str, now: float | None = None) -> None:
        now = time.monotonic() if now is None else now
        # Putting the client back last keeps the longest silent one first.
        uses = [at for at in self._uses.pop(client, ()) if at > now - self._seconds]
        self._uses[client] = uses
        if len(self._uses) > _MOST_CLIENTS:
            del self._uses[next(iter(self._uses))]
        if len(uses) >= self._most:
            raise too_many(
                f"Too many {self._what} from your address.", uses[0] + self._seconds - now
            )
        uses.append(now)


def too_many(why: str, seconds: float) -> HTTPException:
    wait = math.ceil(seconds)
    when = f"{wait} s" if wait < 120 else f"{math.ceil(wait / 60)} minutes"
    return HTTPException(429, f"{why} Try again in {when}.", {"Retry-After": str(wait)})


def _key_in(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return (token if scheme.lower() == "bearer" else headers.get("x-api-key", "")).strip()


def _unauthorised(why: str) -> HTTPException:
    return HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
