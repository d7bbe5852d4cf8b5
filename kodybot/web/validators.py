"""Conditional requests: what an answer is known by, and the headers that ask if it still holds."""

import re
import time
from typing import NamedTuple, Self

from scrapy.http import Response

from kodybot.web.dates import parse_date
from kodybot.web.responses import header

_FIT_TO_STORE = re.compile(r"[ -~]{1,200}").fullmatch
_AHEAD = 600


class Validators(NamedTuple):
    etag: str | None = None
    last_modified: str | None = None

    @classmethod
    def of(cls, response: Response) -> Self:
        etag, modified = (_fit(header(response, name)) for name in ("ETag", "Last-Modified"))
        # Asked what is new since a date in the future, a server says "nothing" until then.
        if (
            modified
            and (moment := parse_date(modified))
            and moment.timestamp() > time.time() + _AHEAD
        ):
            modified = None
        return cls(etag, modified)

    @property
    def headers(self) -> dict[str, str]:
        both = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in both.items() if value and _fit(value)}


def _fit(value: str) -> str | None:
    return value if _FIT_TO_STORE(value) else None
