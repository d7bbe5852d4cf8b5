"""The only kind of request that the downloader accepts, and the answer that it gives."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.http import Response, TextResponse

from kodybot.policy import DEFAULT_GAP, Delivery, Policy, Robots
from kodybot.storage.paces import SkipIf
from kodybot.utils import charsets
from kodybot.web.urls import authority_of, normalise, site_of

OnRedirect = Callable[[str], Awaitable[Mapping[str, str]]]
"""Told each redirect target; returns headers for it, or raises `Unread` to stop there."""


class BotRequest(Request):
    """A request under a policy. Its `meta` has no say in anything.

    The attributes after `site` are what the middlewares found out, for the handler to act on.
    A redirect starts from a new request, so none of them carries over to another address.
    """

    attributes = (
        "url",
        "method",
        "headers",
        "body",
        "policy",
        "own_hosts",
        "on_redirect",
        "delivery",
        "hops",
    )

    def __init__(
        self,
        url: str,
        *,
        policy: Policy,
        own_hosts: frozenset[str] = frozenset(),
        on_redirect: OnRedirect | None = None,
        delivery: Delivery = Delivery.SITE,
        hops: tuple[tuple[str, int], ...] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(url, **kwargs)
        self.policy = policy
        self.own_hosts = own_hosts
        """Under `Robots.OWNER`, the store's hosts, each with its port if it names one."""
        self.on_redirect = on_redirect
        self.delivery = delivery
        self.hops = hops
        """The address and status of each redirect that led here."""
        self.site = site_of(self.url)
        self.token = ""
        self.user_agent = ""
        self.robots_rule = ""
        self.gap = policy.gap
        if policy.robots is Robots.OWNER and not self.on_own_host:
            self.gap = max(policy.gap, DEFAULT_GAP)
        self.retried = False
        self.retry: BotRequest | None = None
        self.sent = False
        self.seconds = 0.0
        """How long the exchange took, without the wait for its turn."""
        self.before_sending: list[Callable[[BotRequest], None]] = []
        """Asked before and after each wait for a turn. They raise `NotSent` to stop it."""
        self.skip_if: SkipIf | None = None
        self.sign: Callable[[BotRequest], Mapping[str, str]] | None = None

    def _set_url(self, url: str) -> None:
        # One spelling for robots.txt, the ledger and the wire.
        self._url = normalise(url)

    @property
    def is_waiting(self) -> bool:
        """Whether it is us, not the site, that the answer waits for."""
        return not (self.retry or self).sent

    @property
    def on_own_host(self) -> bool:
        return authority_of(self.url) in self.own_hosts

    @property
    def recorded_url(self) -> str:
        """The address as the ledger and the log may show it."""
        return self.policy.recorded(self.url)

    def __repr__(self) -> str:
        return f"<{self.method} {self.recorded_url}>"


class BotResponse(TextResponse):
    @cached_property
    def text(self) -> str:
        return charsets.decode(self.body, self._content_types, self.url)

    @property
    def utf8(self) -> bytes:
        """For `Document`, which would only encode the text again."""
        return charsets.as_utf8(self.body, self._content_types, self.url)

    @property
    def _content_types(self) -> str:
        # Of several Content-Type lines, the last that names a charset counts.
        return b";".join(reversed(self.headers.getlist("Content-Type"))).decode("latin-1")


def chain_of(response: Response) -> list[tuple[str, int]]:
    """Each address that was asked on the way to this answer, with its status."""
    assert isinstance(response.request, BotRequest)
    return [*response.request.hops, (response.url, response.status)]
