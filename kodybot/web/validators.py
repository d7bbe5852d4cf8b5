"""Conditional requests: what an answer is known by, and the headers that ask if it still holds."""

import re
from typing import NamedTuple, Self

from scrapy.http import Response

from kodybot.web.responses import header

_FIT_TO_STORE = re.compile(r"[ -~]{1,200}").fullmatch


class Validators(NamedTuple):
    etag: str | None = None
    last_modified: str | None = None

    @classmethod
    def of(cls, response: Response) -> Self:
        values = (header(response, name) for name in ("ETag", "Last-Modified"))
        return cls(*(value if _FIT_TO_STORE(value) else None for value in values))

    @property
    def headers(self) -> dict[str, str]:
        both = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in both.items() if value}
