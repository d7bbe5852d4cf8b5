"""A request that a page wants to make, and which of them never leave the browser."""

import base64
import re
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import unquote

from kodybot.policy import Policy
from kodybot.web.urls import path_of, resolve

_NEEDED = ("Document", "Script", "Stylesheet", "XHR", "Fetch", "Other")
_DATA = ("XHR", "Fetch")
_FORM_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")
_CHANGES_SOMETHING = re.compile(rb"(?:^|[\s\"}]|\\n)mutation\b|passw(?:or)?d", re.IGNORECASE).search
_CHANGES_A_CART = re.compile(
    r"/cart/(?:add|change|update|clear|\d+:\d)|[?&](?:add-to-cart|wc-ajax)=", re.IGNORECASE
).search


@dataclass(frozen=True)
class Call:
    id: str
    method: str
    url: str | None
    """Normalised. None if it is not an http or https address that we could ask."""
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes
    type: str
    frame: str
    redirected_from: str | None

    @classmethod
    def from_event(cls, event: dict[str, Any]) -> Self:
        request = event["request"]
        parts = (entry.get("bytes", "") for entry in request.get("postDataEntries", ()))
        return cls(
            id=event["requestId"],
            method=request["method"].upper(),
            url=resolve(request["url"], "about:blank"),
            headers={name.lower(): value for name, value in request["headers"].items()},
            body=b"".join(map(base64.b64decode, parts)),
            type=event["resourceType"],
            frame=event.get("frameId", ""),
            redirected_from=event.get("redirectedRequestId"),
        )

    @property
    def is_data(self) -> bool:
        return self.type in _DATA

    @property
    def is_needed(self) -> bool:
        """Images, fonts, media, beacons, streams and what is fetched for later are not."""
        accept = self.headers.get("accept", "")
        return (
            self.type in _NEEDED
            # The favicon is typed as Other.
            and not accept.startswith(("image/", "text/event-stream"))
            and self.headers.keys().isdisjoint(("service-worker", "sec-purpose", "purpose"))
        )

    def may_leave(self, policy: Policy) -> bool:
        """Whether it only reads. A script can post a form or a mutation as a data request."""
        assert self.url
        if not policy.allows(self.method, path_of(self.url)) or _CHANGES_A_CART(unquote(self.url)):
            return False
        if any("method-override" in name for name in self.headers):
            return False
        is_form = self.headers.get("content-type", "").lower().startswith(_FORM_TYPES)
        return self.method != "POST" or (
            self.is_data and not is_form and not _CHANGES_SOMETHING(self.body)
        )
