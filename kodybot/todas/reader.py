"""The requests of one visit to one store: what answered, what failed, and what was left unread."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from scrapy.http import Response

from kodybot.errors import Ending, NotSent, Unread
from kodybot.items.base import Item, Skipped
from kodybot.policy import Policy
from kodybot.storage.registry import Entry
from kodybot.tasks.clients import ClientTask
from kodybot.tasks.second_look import Look, look
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.private_paths import is_private
from kodybot.web.urls import authority_of, path_of, redact

_MOST_REFUSALS = 3


class Locked(Unread):
    """Customers are sent there too."""


async def stay_public(target: str) -> Mapping[str, str]:
    if is_private(target):
        raise Locked("it redirects to a cart, checkout or login, which is not followed")
    return {}


def how(answer: Response | Unread) -> str:
    """Completes "It …"."""
    if isinstance(answer, Unread):
        return phrase(f"failed: {answer.reason}")
    return phrase(f"answered {responses.describe(answer.status)}")


class StoreReader:
    def __init__(self, task: ClientTask, store: Entry) -> None:
        self.task, self.store, self.policy = task, store, task.policy
        self.items: list[Item] = []
        self.statuses: dict[str, int] = {}
        self.unread: set[str] = set()
        self.failures: dict[str, str] = {}
        """Each address that failed twice, with the evidence."""
        self.locked: set[str] = set()
        """Those that lead to a login or a password."""
        self._refusals = 0

    def owns(self, url: str) -> bool:
        return authority_of(url) in self.store.own_hosts

    def skip(self, url: str, reason: str, status: int | None = None) -> None:
        if url not in self.unread:
            self.unread.add(url)
            self.items.append(Skipped(url=redact(url), reason=reason, status=status))

    def require_not_refused(self, url: str) -> None:
        if self._refusals >= _MOST_REFUSALS and self.owns(url):
            raise NotSent(f"the store refused {_MOST_REFUSALS} requests in a row, so it was left")

    async def ask(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        """One request, with no second look."""
        self.require_not_refused(url)
        options |= dict(own_hosts=self.store.own_hosts, on_redirect=stay_public)
        try:
            response = await self.task.fetch(url, policy or self.policy, **options)
        except Unread as unread:
            self._refusals += unread.status in responses.BUSY and self.owns(url)
            raise
        return self.count_refusal(url, response)

    async def confirm(self, url: str, ask: Callable[[], Awaitable[Response]]) -> Response:
        """The answer, after a second look if the site failed. Raises `Unread` if there is none."""
        seen = await look(self.task, url, ask)
        self.note_ending(url, seen)
        if isinstance(seen.answer, Unread):
            raise seen.answer
        if not seen.confirmed:
            reason = f"{responses.trouble(seen.answer)}, and no second look has confirmed that"
            raise Unread(reason, seen.answer.status)
        return seen.answer

    def note_ending(self, url: str, seen: Look) -> None:
        if seen.ending is Ending.SITE_FAILED and seen.confirmed:
            self.failures[url] = phrase(f"It {how(seen.answer)}.")
        elif isinstance(seen.answer, Locked):
            self.locked.add(url)

    async def fetch(
        self, url: str, policy: Policy | None = None, address: str = "", **options: Any
    ) -> Response:
        """`address` is asked in its place, as for another market."""
        return await self.confirm(url, lambda: self.ask(address or url, policy, **options))

    def count_refusal(self, url: str, response: Response) -> Response:
        if self.owns(url):
            self._refusals = self._refusals + 1 if responses.refusal(response) else 0
        return response

    async def get(self, url: str, policy: Policy | None = None, **options: Any) -> Response | None:
        """The answer, unless it says nothing about the address. That is noted as skipped."""
        if url in self.unread:
            return None
        try:
            return self.accept(url, await self.fetch(url, policy, **options))
        except Unread as unread:
            self.skip(url, unread.reason, unread.status)
            return None

    def accept(self, url: str, response: Response) -> Response | None:
        if refusal := responses.refusal(response):
            self.skip(url, refusal, response.status)
        elif path_of(response.url).endswith("/password") and path_of(url) != "/password":
            self.locked.add(url)
            self.skip(url, "it is behind the store's password")
        else:
            self.statuses[url] = response.status
            return response
        return None

    def has_read(self, urls: Iterable[str]) -> bool:
        """Whether each of these pages has been read in this visit, or is gone."""
        return all(
            self.statuses.get(url) in (200, *responses.GONE) and url not in self.unread
            for url in urls
        )
