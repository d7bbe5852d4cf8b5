"""The figures behind the charts. The templates draw them, in shares of the width on offer."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from kodybot.items.findings import SEVERITIES
from kodybot.reports.period import Period
from kodybot.storage.causes import Cause

FEWEST_DAYS, MOST_DAYS = 14, 60


class Column(NamedTuple):
    day: date
    counts: dict[str, int] | None
    """By kind, from the bottom up. None for a day still to come."""


class Chart(NamedTuple):
    kinds: tuple[str, ...]
    columns: list[Column]

    @property
    def top(self) -> int:
        """The end of the scale: a round number whose half is whole."""
        highest = max((sum((each.counts or {}).values()) for each in self.columns), default=0)
        size = 10 ** max(len(str(highest)) - 1, 0)
        steps = (4, 6, 8, 10) if size == 1 else (1, 2, 3, 4, 6, 8, 10)
        return int(next(step * size for step in steps if step * size >= highest))


def findings_by_day(causes: list[Cause], first_check: float | None, period: Period) -> Chart:
    """How many things there were to fix when each day ended."""
    days = _days(filter(None, (first_check, *(each.began for each in causes))), period)
    after = (day + timedelta(days=1) for day in days)
    ends = [datetime.combine(day, time.min, period.zone).timestamp() for day in after]
    changes: list[Counter[str]] = [Counter() for _ in range(len(days) + 1)]
    for cause in causes:
        changes[bisect_right(ends, cause.began)][cause.lead.severity] += 1
        if cause.ended:
            changes[bisect_right(ends, cause.ended)][cause.lead.severity] -= 1
    for earlier, later in pairwise(changes):
        later.update(earlier)
    return _chart(SEVERITIES[:0:-1], days, changes)


def events_by_day(kinds: tuple[str, ...], events: list[tuple[float, str]], period: Period) -> Chart:
    days = _days((moment for moment, _ in events), period)
    counts: dict[date, Counter[str]] = {day: Counter() for day in days}
    for moment, kind in events:
        counts.get(period.day_of(moment), Counter())[kind] += 1
    return _chart(kinds, days, counts.values())


def _days(moments: Iterable[float], period: Period) -> list[date]:
    """A month's, or else those since the first moment."""
    today = period.day_of(period.end)
    start = period.month or period.day_of(min(moments, default=period.now))
    span = min(max((today - start).days + 1, 1), MOST_DAYS)
    return [today - timedelta(days=back) for back in reversed(range(span))]


def _chart(kinds: tuple[str, ...], days: list[date], counts: Iterable[Counter[str]]) -> Chart:
    columns = [
        Column(day, {kind: counted[kind] for kind in kinds})
        for day, counted in zip(days, counts, strict=False)
    ]
    ahead = range(1, FEWEST_DAYS - len(days) + 1)
    return Chart(kinds, columns + [Column(days[-1] + timedelta(days=n), None) for n in ahead])
