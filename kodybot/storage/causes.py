"""One cause is one finding: joins the stored cases that share one, across pages, tasks and bots."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

from sqlalchemy import ColumnElement, select, tuple_, union_all

from kodybot.items.findings import ADVICE, MOST_PAGES, OUTAGE, SEVERITIES, Finding
from kodybot.storage.tables.verdicts import findings
from kodybot.utils.times import iso
from kodybot.web.canonical import page_key
from kodybot.web.responses import GONE

TEXTS = ("check", "url", "about", "severity", "message", "evidence", "fix")
_WIDESPREAD = 3


@dataclass
class Cause:
    """From when it was first found until the last of its pages was mended."""

    cases: list[Any]
    """Rows of `findings`, oldest first."""

    @property
    def id(self) -> int:
        return int(self.cases[0].id)

    @property
    def began(self) -> float:
        return float(self.cases[0].first_seen)

    @cached_property
    def ended(self) -> float | None:
        last = max(map(_end, self.cases))
        return None if last == inf else last

    @cached_property
    def current(self) -> list[Any]:
        """The cases that are open, or all once none is. The worst first."""
        cases = [case for case in self.cases if not case.resolved_at] or self.cases
        return sorted(cases, key=lambda case: (-rank(case), case.bot != "todas", case.url))

    @property
    def lead(self) -> Any:
        return self.current[0]

    @property
    def last_seen(self) -> float:
        return float(max(case.last_seen for case in self.current))

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys(case.url for case in self.current))

    @property
    def is_advice(self) -> bool:
        return bool(self.lead.severity == ADVICE)

    @property
    def acknowledged_at(self) -> float | None:
        """It holds for further pages too, until the finding gets worse."""
        moments = (
            case.acknowledged_at
            for case in self.cases
            if (case.acknowledged_at or 0) >= case.first_seen and rank(case) >= rank(self.lead)
        )
        return max(moments, default=None)

    @property
    def note(self) -> str:
        """What the operator wrote with the latest acknowledgement."""
        return max(self.cases, key=lambda case: case.acknowledged_at or 0).note or ""

    def news_among(self, fresh: Iterable[Any]) -> list[Any]:
        """The fresh cases that tell something new: it is worse, or on a page of its own.

        Once it is on a few pages, it is taken to be on all, and further ones are only counted.
        """
        ids = {case.id for case in fresh}
        known = [case for case in self.cases if case.id not in ids]
        pages, worst = {page_key(case.url) for case in known}, max(map(rank, known), default=-1)
        return [
            case
            for case in self.current
            if case.id in ids
            and (
                rank(case) > worst or (len(pages) < _WIDESPREAD and page_key(case.url) not in pages)
            )
        ]

    def as_finding(self, state: str, lead: Any = None) -> Finding:
        lead, pages = lead or self.lead, self.pages
        return Finding(
            **{name: getattr(lead, name) for name in TEXTS},
            state=state,
            first_seen=iso(self.began),
            pages=pages[:MOST_PAGES],
            page_count=len(pages),
        )


def rank(case: Any) -> int:
    return SEVERITIES.index(case.severity)


def causes_of(cases: Iterable[Any]) -> list[Cause]:
    """Of one client's cases. Two are joined if they share a mark and were open at the same time."""
    ordered = sorted(cases, key=lambda case: (case.first_seen, case.id))
    parents = list(range(len(ordered)))

    def root(n: int) -> int:
        while parents[n] != n:
            parents[n] = parents[parents[n]]
            n = parents[n]
        return n

    latest: dict[str, int] = {}
    outages = [n for n, case in enumerate(ordered) if case.cause == OUTAGE]
    for n, case in enumerate(ordered):
        others = outages[:] if case.bot != "todas" and _has_failed(case) else []
        for mark in _marks(case):
            others.append(other := latest.setdefault(mark, n))
            latest[mark] = max(other, n, key=lambda each: _end(ordered[each]))
        for other in others:
            if _overlap(case, ordered[other]):
                parents[root(n)] = root(other)
    joined: dict[int, list[Any]] = {}
    for n, case in enumerate(ordered):
        joined.setdefault(root(n), []).append(case)
    return sorted(
        map(Cause, joined.values()), key=lambda cause: (-rank(cause.lead), cause.lead.check)
    )


def may_join_open(sites: Collection[str], spread: Collection[str]) -> ColumnElement[bool]:
    """True of each row that is open, or that `causes_of` could join with one that is.

    `sites` are the domains that are looked at, if not all. Those that are `spread` share a site
    with another, so all their rows are taken.
    """
    c = findings.c
    looked_at = [c.site.in_(sites)] * bool(sites)
    # A row with a status is also joined by its address, and with an outage.
    joins = c.resolved_at.is_(None) | c.status.is_not(None)
    marks = select(c.site, c.cause).where(joins, *looked_at).correlate(None)
    # Under an OR, PostgreSQL may go through the marks once for each row.
    kinds = tuple_(c.site, c.cause).in_(marks), (c.cause == OUTAGE) | c.site.in_(spread)
    return c.id.in_(
        union_all(*(select(c.id).where(each, *looked_at).correlate(None) for each in kinds))
    )


def _marks(case: Any) -> Iterator[str]:
    if case.status is not None:
        yield f"address {page_key(case.url)}"
    # Each page that is gone needs a redirect of its own.
    if case.status not in GONE:
        yield f"cause {case.cause}"


def _has_failed(case: Any) -> bool:
    return case.status is not None and not 0 < case.status < 500


def _end(case: Any) -> float:
    return float(case.resolved_at or inf)


def _overlap(one: Any, other: Any) -> bool:
    return bool(max(one.first_seen, other.first_seen) < min(_end(one), _end(other)))
