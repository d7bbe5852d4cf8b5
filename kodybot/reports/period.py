"""The time that a report covers, and what happened in it."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo
from math import inf
from statistics import median
from typing import NamedTuple

from kodybot.errors import WrongCall
from kodybot.operations.pruning import LEDGER_KEPT, RESULTS_KEPT
from kodybot.operations.verdicts import Standing
from kodybot.storage.causes import Cause

_DAY = timedelta(days=1)


class Period(NamedTuple):
    """The last few days, or a calendar month."""

    now: float
    zone: tzinfo | None
    since: float
    until: float = inf
    days: int | None = None
    month: date | None = None

    @classmethod
    def of_days(cls, now: float, zone: tzinfo | None, days: int) -> "Period":
        return cls(now, zone, now - days * 86400, days=days)

    @classmethod
    def of_month(cls, now: float, zone: tzinfo | None, typed: str) -> "Period":
        this = datetime.fromtimestamp(now, zone).date().replace(day=1)
        named = {"this": this, "last": (this - _DAY).replace(day=1)}
        try:
            first = named.get(typed.lower()) or datetime.strptime(typed, "%Y-%m").date()
        except ValueError:
            raise WrongCall(f"--month is last, this or YYYY-MM, not {typed!r}.") from None
        if first > this:
            raise WrongCall(f"The month {typed} has not begun.")
        if this - first > LEDGER_KEPT - 31 * _DAY:
            raise WrongCall(f"{typed} is too long ago: findings are kept {LEDGER_KEPT.days} days.")
        bounds = first, (first + 31 * _DAY).replace(day=1)
        since, until = (datetime.combine(day, time.min, zone).timestamp() for day in bounds)
        return cls(now, zone, since, until, month=first)

    @property
    def end(self) -> float:
        """Its last moment so far."""
        return min(self.now, self.until - 1)

    def holds(self, moment: float | None) -> bool:
        return moment is not None and self.since <= moment < self.until

    def day_of(self, moment: float) -> date:
        return datetime.fromtimestamp(moment, self.zone).date()


class Tally(NamedTuple):
    severities: Counter[str]
    advice: int
    new: list[Cause]
    resolved: list[Cause]
    """The latest first."""
    open_before: int
    """When the period began."""

    @classmethod
    def of(cls, sites: Iterable[Standing], period: Period) -> "Tally":
        """A month counts each time that something broke, so that its figures add up."""
        severities, advice, before = Counter[str](), 0, 0
        new: list[Cause] = []
        resolved: list[Cause] = []
        for site in sites:
            severities += site.severities
            advice += len(site.advice)
            faults = [cause for cause in site.causes if not cause.is_advice]
            before += sum(each.began < period.since <= (each.ended or inf) for each in faults)
            new += (c for c in (faults if period.month else site.to_fix) if period.holds(c.began))
            ended = faults if period.month else site.resolved_since(period.since)
            resolved += (cause for cause in ended if period.holds(cause.ended))
        resolved.sort(key=lambda cause: -(cause.ended or 0))
        return cls(severities, advice, new, resolved, before)

    @property
    def open_after(self) -> int:
        return self.open_before + len(self.new) - len(self.resolved)

    @property
    def time_to_fix(self) -> float | None:
        """The median."""
        spans = [cause.ended - cause.began for cause in self.resolved if cause.ended]
        return median(spans) if spans else None


class Nights(NamedTuple):
    watched: int
    due: int

    @classmethod
    def of(cls, checks: Iterable[float], added: float, period: Period) -> "Nights | None":
        """None once the month's results are no longer kept."""
        if period.since < period.now - RESULTS_KEPT.total_seconds():
            return None
        watched = set(map(period.day_of, checks))
        first = max(period.day_of(period.since), min(watched | {period.day_of(added) + _DAY}))
        # Tonight's check may be still to come.
        last = max(watched | {min(period.day_of(period.end), period.day_of(period.now) - _DAY)})
        return cls(len(watched), max((last - first).days + 1, 0))
