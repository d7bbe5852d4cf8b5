"""The base of the tasks that work for a client, whose visits end in a verdict."""

import json
from collections.abc import Awaitable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from scrapy.http import Response

from kodybot.errors import Ending, Unread
from kodybot.items.base import Item, Skipped
from kodybot.items.findings import Finding
from kodybot.items.limits import within_limits
from kodybot.policy import Delivery, Policy, Role
from kodybot.storage import findings, registry, visits
from kodybot.storage.batcher import about
from kodybot.storage.blocks import family_of
from kodybot.storage.clients import Sites, subject_of
from kodybot.storage.transaction import Transaction
from kodybot.storage.visits import Address
from kodybot.tasks.base import Task
from kodybot.tasks.checks import Check, Report
from kodybot.web import responses
from kodybot.web.urls import redact, resolve

_MOST_UNREAD, _LONGEST_REASON = 200, 500


@dataclass
class Progress:
    """What has come of one visit's requests to its client. Addresses are as they may be kept."""

    url: str
    subject: str
    report: Report
    answered: set[str] = field(default_factory=set)
    opened: set[str] = field(default_factory=set)
    troubled: dict[str, Address] = field(default_factory=dict)
    skipped: dict[str, Address] = field(default_factory=dict)
    has_result: bool = False
    pending: str = ""

    def note_trouble(self, url: str, reason: str, failure: str | None = None) -> None:
        if failure is None:
            failure = self.troubled[url].failure if url in self.troubled else ""
        self.troubled[url] = Address(visits.TROUBLED, reason[:_LONGEST_REASON], failure)

    def addresses(self) -> dict[str, Address]:
        # A page may be asked with a query that picks its market.
        troubled = {
            url: each
            for url, each in self.troubled.items()
            if url in (self.url, bare := url.partition("?")[0]) or bare not in self.troubled
        }
        others = dict(islice((troubled | self.skipped | troubled).items(), _MOST_UNREAD))
        doubt = troubled.get(self.url) or (not self.has_result and self.skipped.get(self.url))
        read = Address(visits.PENDING if self.pending else visits.READ, self.pending)
        own = doubt._replace(state=visits.UNREAD) if doubt else read
        return others | {self.url: own}


_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


class Recheck(NamedTuple):
    """Open findings that a run is to look at again, and at as little else as it can."""

    cases: Sequence[Sequence[str]]
    """Each a check and an address."""
    sources: Sequence[str] = ()
    """The pages that link to those addresses."""

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(url for _, url in self.cases))


class ClientTask(Task):
    """Whether a visit got through follows from how its requests ended, so no task decides that."""

    judges: ClassVar[tuple[Check, ...]] = ()
    """Checks of its own items. What they find is stored and alerted, and the item is the export."""
    stands_alone: ClassVar[bool] = False
    """Each address is watched by itself, as an advert is."""
    why_not_rechecked: ClassVar[str] = "the check did not get that far"

    def __init__(self, _recheck: str = "", **given: Any) -> None:
        super().__init__(**given)
        self.recheck = Recheck(*json.loads(_recheck)) if _recheck else None
        self.is_partial = False
        """Its visits read too little to say how a site stands."""

    @classmethod
    def to_recheck(cls, subject: str, wanted: Recheck) -> dict[str, Any]:
        """The arguments of a run that does so."""
        return {"url": wanted.urls}

    @cached_property
    def known_sites(self) -> Sites:
        with self.runtime.state.database.reading() as connection:
            return Sites(registry.entries(connection))

    @property
    def bot(self) -> str:
        return family_of(self.policy.bot)

    def subject(self, url: str) -> str | None:
        """What a visit to the address is about. None if it gives no verdict."""
        return subject_of(url)

    async def run_visit(self, url: str) -> Unread | None:
        if not (subject := self.subject(url)):
            return await super().run_visit(url)
        progress = Progress(redact(url), subject, Report(self.judges))
        token = _progress.set(progress)
        try:
            unread = await super().run_visit(url)
        finally:
            _progress.reset(token)
        if unread:
            progress.note_trouble(progress.url, unread.reason)
        find = partial(self.runtime.blocks.find, self.policy.bot)
        addresses = {url: each for url, each in progress.addresses().items() if not find(url)}
        visit = visits.Visit(
            *(self.name, self.bot, self.run_id, subject),
            *(addresses, progress.answered, self.stands_alone),
        )
        if self.is_partial:
            # It only ends the failures of the addresses that answered.
            visit = visit._replace(task="", addresses={})
        outcome = _outcome(self, subject, progress.report, progress.opened)
        await self.runtime.state.run(_conclude, (visit, outcome))
        return unread

    async def fetch(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        asking, policy = super().fetch(url, policy, **options), policy or self.policy
        if policy.role is Role.ASSET or options.get("delivery", Delivery.SITE) is not Delivery.SITE:
            return await asking
        return await self.noted(policy.recorded(url), asking)

    async def robots_file(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        asking = super().robots_file(url, policy, **options)
        return await self.noted(f"{subject_of(url)}robots.txt", asking)

    async def noted(self, url: str, asking: Awaitable[Response]) -> Response:
        """The answer, after noting how the request ended."""
        try:
            response = await asking
        except Unread as unread:
            self._note(redact(url), unread)
            raise
        self._note(redact(url), response)
        return response

    async def failed_before(self, url: str, failure: Response | Unread) -> bool:
        """Whether the last visit saw the address fail too, which confirms a failure."""
        if not (progress := _progress.get()):
            return False
        key = (self.bot, progress.subject, url := redact(url))
        is_confirmed = await self.runtime.state.run(visits.has_failed, key)
        how = visits.FAILED if is_confirmed else visits.UNCONFIRMED
        progress.note_trouble(url, responses.trouble(failure), how)
        return is_confirmed

    def examine(self, fact: object) -> None:
        """Runs `judges` on a fact that is not one of its items."""
        if progress := _progress.get():
            progress.report.examine(fact)

    def doubt(self, url: str, reason: str) -> None:
        """For an address that could not be judged, whatever it answered."""
        if progress := _progress.get():
            progress.note_trouble(redact(url), reason)

    def leave_pending(self, reason: str) -> None:
        """The check goes on after this visit, and is not done until `visits.finish`."""
        if progress := _progress.get():
            progress.pending = reason

    async def keep(self, item: Item) -> None:
        if not isinstance(item, Skipped):
            if progress := _progress.get():
                progress.has_result = True
                progress.report.examine(item)
        elif progress := self._progress_at(item.url):
            left = Address(visits.LEFT, item.reason[:_LONGEST_REASON])
            progress.skipped.setdefault(redact(item.url), left)
        await super().keep(item)

    def _progress_at(self, url: str) -> Progress | None:
        """That of the visit under way, if the address is its client's."""
        if (progress := _progress.get()) and (address := resolve(url, "")):
            site = self.known_sites.of
            return progress if site(address) == site(progress.subject) else None
        return None

    def _note(self, url: str, answer: Response | Unread) -> None:
        if not (progress := self._progress_at(url)):
            return
        match ending := responses.ending(answer):
            case Ending.ANSWERED:
                progress.troubled.pop(url, None)
                progress.answered.add(url.partition("?")[0])
                if isinstance(answer, Response) and _gave_its_page(answer):
                    progress.opened.add(url)
            case Ending.REFUSED | Ending.SITE_FAILED | Ending.WE_FAILED:
                failure = visits.FAILED if ending is Ending.SITE_FAILED else ""
                progress.note_trouble(url, responses.trouble(answer), failure)


def _gave_its_page(response: Response) -> bool:
    """Some servers answer HEAD with 200 whatever the address."""
    return response.status == 200 and not (response.request and response.request.method != "GET")


def _outcome(task: Task, subject: str, report: Report, opened: set[str]) -> findings.Outcome:
    bot, find = task.policy.bot, task.runtime.blocks.find
    found = [within_limits(case) for case in report.found if not find(bot, case.url)]
    return findings.Outcome(task.name, family_of(bot), subject, found, report.checked, opened)


async def settle(task: Task, subject: str, report: Report) -> list[Finding]:
    """Stores a report, and in the same transaction keeps the findings that follow from it."""
    opened: set[str] = set()
    if progress := _progress.get():
        opened, progress.opened = progress.opened, set()
    outcome = _outcome(task, subject, report, opened)
    return await task.keep_with(findings.settle, outcome, lambda settled: settled)


@about(lambda call: findings.findings_of(call[0].subject))
def _conclude(tx: Transaction, calls: list[tuple[visits.Visit, findings.Outcome]]) -> None:
    visits.save(tx, [visit for visit, _ in calls])
    findings.record(tx, [outcome for _, outcome in calls])
