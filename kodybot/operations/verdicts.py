"""Where each client stands. Reports and `status` show this, and judge nothing themselves."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from kodybot.items.findings import OUTAGE
from kodybot.storage import findings, registry, visits
from kodybot.storage.causes import Cause, causes_of, may_join_open
from kodybot.storage.clients import Client, Clients, Place, find
from kodybot.tasks.arguments import address_named
from kodybot.utils.terminal import count
from kodybot.web.urls import site_of

_DAY = 86400
# The rarest check that is scheduled is monthly.
_GREEN_LASTS = 35 * _DAY
_DOUBT_LASTS = 7 * _DAY
# These findings are about the platforms' own pages, which are no client's.
_NOT_FOR_CLIENTS = "todas_platform_watch"


class State(Enum):
    """Worst first."""

    PROBLEM = "problem"
    UNREAD = "could not be read"
    UNCONFIRMED = "not confirmed"
    PARTLY_READ = "partly read"
    STALE = "not checked lately"
    UNCHECKED = "not checked"
    FINE = "fine"


@dataclass
class Standing:
    """Of one site."""

    site: str
    client: Client
    now: float
    entries: list[registry.Entry] = field(default_factory=list)
    cases: list[Any] = field(default_factory=list)
    """Rows of `findings` that are not muted."""
    muted: list[Any] = field(default_factory=list)
    visits: list[Any] = field(default_factory=list)
    """Rows of `visits`, oldest first."""

    @cached_property
    def causes(self) -> list[Cause]:
        """Past and present, worst first."""
        return causes_of(self.cases)

    @property
    def muted_causes(self) -> list[Cause]:
        return causes_of(self.muted)

    @cached_property
    def to_fix(self) -> list[Cause]:
        return [cause for cause in self.causes if not (cause.ended or cause.is_advice)]

    @property
    def advice(self) -> list[Cause]:
        return [cause for cause in self.causes if cause.is_advice and not cause.ended]

    @property
    def unconfirmed(self) -> list[Any]:
        return [visit for visit in self.unread if visit.failure == visits.UNCONFIRMED]

    @property
    def severities(self) -> Counter[str]:
        return Counter(cause.lead.severity for cause in self.to_fix)

    def resolved_since(self, moment: float) -> list[Cause]:
        """The latest first. What has come back since is left out."""
        back = {_identity(case) for cause in self.to_fix for case in cause.current}
        ended = {
            frozenset(map(_identity, cause.cases)): cause
            for cause in sorted(self.causes, key=lambda cause: cause.ended or 0)
            if (cause.ended or 0) >= moment and not cause.is_advice
        }
        return [cause for cases, cause in reversed(ended.items()) if not cases <= back]

    @cached_property
    def checked_at(self) -> float | None:
        """When a check last got through."""
        tasks = {visit.task for visit in self.visits}
        # The theme watch has findings, and never visits the store.
        cases = (case for case in self.cases if case.task in tasks or not tasks)
        seen = (case.last_seen for case in cases)
        return max(filter(None, (*(visit.read_at for visit in self.visits), *seen)), default=None)

    @cached_property
    def unread(self) -> list[Any]:
        """What the last visits did not read, unless a finding says why."""
        open_ = [case for case in (*self.cases, *self.muted) if not case.resolved_at]
        pages, tasks = (
            {case.url for case in open_ if _is_closed(case)},
            {case.task for case in open_},
        )
        # A task that is run once must not keep a client in doubt for good.
        replaced = min(self.checked_at or 0, self.now - _DOUBT_LASTS)

        def is_explained(visit: Any) -> bool:
            is_on_the_way = visit.state == visits.TROUBLED and visit.task in tasks
            return visit.failure == visits.FAILED and (visit.url in pages or is_on_the_way)

        unread = (each for each in self.visits if each.state != visits.READ and each.at >= replaced)
        return [visit for visit in unread if not is_explained(visit)]

    @cached_property
    def doubt(self) -> State | None:
        """Why it cannot be called fine, whether or not it has something to fix."""
        states = {each.state for each in self.unread if each.failure != visits.UNCONFIRMED}
        if visits.UNREAD in states:
            return State.UNREAD
        if self.unconfirmed:
            return State.UNCONFIRMED
        if states & {visits.TROUBLED, visits.PENDING}:
            return State.PARTLY_READ
        if not self.checked_at:
            return State.UNCHECKED
        return State.STALE if self.checked_at < self.now - _GREEN_LASTS else None

    @property
    def doubted_at(self) -> float | None:
        troubled = (visit.at for visit in self.unread if visit.state != visits.LEFT)
        return max(troubled, default=None)

    @property
    def state(self) -> State:
        return State.PROBLEM if self.to_fix else self.doubt or State.FINE

    def state_at(self, visit: Any) -> State:
        """Of the one address that a visit was for, as far as its task is concerned."""
        if (visit.task, visit.url) in self._faults:
            return State.PROBLEM
        return State.FINE if visit.state == visits.READ else State.UNREAD

    @cached_property
    def _faults(self) -> set[tuple[str, str]]:
        return {(case.task, case.url) for cause in self.to_fix for case in cause.current}

    @property
    def is_current(self) -> bool:
        """False for one of whom only history is left."""
        return bool(self.entries or self.visits or not all(c.resolved_at for c in self.cases))


def standings(
    connection: Connection, now: float, typed: str | None = None, only_open: bool = False
) -> list[Standing]:
    """Of every site, of a client's, or of the one that is named.

    A bare domain that is no site names all in it. With `only_open`, nothing but the open causes
    can be relied on, and most of the history is left unread.
    """
    clients = Clients(connection)
    client = find(connection, typed) if typed else None
    url = address_named(typed) if typed and not client else None
    urls = [url] if url else [e.url for e in clients.entries if client and e.client == client.name]
    listed = standings_around(connection, now, clients, urls, only_open)
    if client:
        return [each for each in listed if each.client == client]
    if not url:
        return listed
    name = clients.sites.of(url)
    return [each for each in listed if each.site == name] or listed * (name == site_of(url))


def standings_around(
    connection: Connection,
    now: float,
    clients: Clients,
    urls: Iterable[str],
    only_open: bool = False,
) -> list[Standing]:
    """Of the addresses' sites, and of any others in their domains. Without addresses, of all."""
    sites = {site for each in urls for site in clients.sites.sites_with(each)}
    found: dict[Place, Standing] = {}

    def of(place: Place) -> Standing:
        return found.get(place) or found.setdefault(place, Standing(*place, now))

    for entry in clients.sites.entries:
        if not sites or site_of(entry.url) in sites:
            of(clients.place_of_entry(entry)).entries.append(entry)
    needed = [may_join_open(sites, clients.sites.spread)] if only_open else []
    cases = findings.history(connection, sites, *needed)
    mutes = findings.Mutes(connection, {case.subject for case in cases}, now)
    for case in cases:
        standing = of(clients.place_of(case))
        is_muted = mutes.cover(case.subject, case.check, case.url)
        (standing.muted if is_muted else standing.cases).append(case)
    for visit in visits.last(connection, sites):
        of(clients.place_of_visit(visit)).visits.append(visit)
    return [found[place] for place in sorted(found)]


def by_client(found: Iterable[Standing]) -> dict[Client, list[Standing]]:
    """In the order of each client's first."""
    grouped: dict[Client, list[Standing]] = {}
    for standing in found:
        grouped.setdefault(standing.client, []).append(standing)
    return grouped


def current(found: Iterable[Standing]) -> list[Standing]:
    """The clients of today, those worst off first."""
    theirs = (s for s in found if s.entries or {c.task for c in s.cases} != {_NOT_FOR_CLIENTS})
    return sorted((each for each in theirs if each.is_current), key=_urgency)


def summary(clients: list[Standing]) -> str:
    troubled = sum(bool(each.to_fix) for each in clients)
    doubts = Counter(each.doubt for each in clients if each.doubt)
    said = ", ".join(f"{doubts[state]:,} {state.value}" for state in State if doubts[state])
    to_fix = f"Something to fix on {troubled:,} of {count(len(clients), 'site')}."
    return f"{to_fix} {said}." if said else to_fix


def _urgency(standing: Standing) -> tuple[int, ...]:
    """Not to know whether a store sells is worse than a warning."""
    counts, states = standing.severities, list(State)
    is_unread = standing.doubt is State.UNREAD
    worst = (counts["critical"], counts["error"], is_unread, counts["warning"])
    return (*(-number for number in worst), states.index(standing.state))


def _is_closed(case: Any) -> bool:
    return bool(case.status is not None or case.cause == OUTAGE)


def _identity(case: Any) -> tuple[str, str, str]:
    return case.check, case.url, case.about
