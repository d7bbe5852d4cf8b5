"""What a site says to indexers outside its pages: Content-Signal and tdmrep.json."""

from dataclasses import dataclass, replace
from hashlib import sha256

from kodybot.codai import origins
from kodybot.downloader.request import BotRequest
from kodybot.errors import AlreadyAsked, SiteUnavailable, Unread
from kodybot.policy import ANY_TYPE, Policy, Role
from kodybot.storage.paces import SkipIf
from kodybot.storage.robots import Key
from kodybot.storage.transaction import Transaction
from kodybot.tasks.base import Task
from kodybot.web import responses, tdmrep
from kodybot.web.robots import Rules
from kodybot.web.tdmrep import Reservations
from kodybot.web.urls import origin_of

_KEPT, _RETRY = 24 * 3600, 3600


@dataclass(frozen=True)
class IndexingRules:
    rules: Rules
    reservations: Reservations
    expires: float
    """At once if the address that they were read for could not be asked anyway."""

    @property
    def no_search(self) -> bool:
        return self.rules.signals.get("search") == "no"

    @property
    def fingerprint(self) -> str:
        return sha256(repr((self.rules, self.reservations)).encode()).hexdigest()[:16]

    def objection(self, url: str) -> str | None:
        if self.no_search:
            return "robots.txt says Content-Signal: search=no"
        if self.reservations.reserves(url):
            return "tdmrep.json reserves its text and data mining rights (tdm-reservation: 1)"
        return None

    def forbids(self, url: str) -> bool:
        return not self.rules.allows(url) or bool(self.objection(url))


def for_control_files(policy: Policy) -> Policy:
    return policy.but(role=Role.CONTROL, reads=ANY_TYPE)


async def read_rules(task: Task, url: str, policy: Policy, control: Policy | None) -> IndexingRules:
    """Without a `control` policy, the stored tdmrep.json has to do, however old."""
    runtime, origin = task.runtime, origin_of(url)
    reading = await runtime.robots.reading(Key(origin, runtime.identity(policy.bot).name), policy)
    terms = IndexingRules(reading.rules, Reservations(), reading.expires)
    if terms.no_search:
        return terms
    copy = await runtime.state.run(origins.load, origin)
    if reading.failure or not terms.rules.allows(url):
        control, terms = None, replace(terms, expires=0)
    if control and not _is_fresh(copy, runtime.now()):
        copy = await _read_tdmrep(task, origin, control) or copy
    if not copy:
        return terms
    stale_at = max(copy.read_at + _KEPT, runtime.now() + _RETRY)
    return IndexingRules(reading.rules, copy.reservations, min(terms.expires, stale_at))


async def _read_tdmrep(task: Task, origin: str, control: Policy) -> origins.CachedTdmrep | None:
    """None after a passing failure, so that what the file last said stands."""
    state = task.runtime.state
    request = BotRequest(origin + tdmrep.PATH, policy=control, on_redirect=_only_to_the_file)
    request.skip_if = SkipIf(_was_just_read, origin)
    try:
        response = await task.runtime.download(request)
    except AlreadyAsked:
        return await state.run(origins.load, origin)
    except SiteUnavailable:
        raise
    except Unread as unread:
        if not unread.status:
            return None
        body = b""
    else:
        if response.status == 429 or response.status >= 500 or responses.is_challenge(response):
            return None
        body = response.body if response.status == 200 else b""
    copy = origins.CachedTdmrep(task.runtime.now(), Reservations.parse(body))
    state.submit(origins.save, (origin, copy))
    return copy


async def _only_to_the_file(target: str) -> dict[str, str]:
    """Many sites send every unknown address to their front page."""
    if "tdmrep" not in target.partition("?")[0]:
        raise Unread("it redirects to something else", 302)
    return {}


def _was_just_read(tx: Transaction, wanted: list[str]) -> list[str | None]:
    copies = origins.load(tx, wanted)
    return ["another run has just read it" if _is_fresh(copy, tx.now) else None for copy in copies]


def _is_fresh(copy: origins.CachedTdmrep | None, now: float) -> bool:
    return bool(copy and copy.read_at > now - _KEPT)
