"""When a task runs by itself, on the wall clock of the operator's time zone."""

import calendar
from dataclasses import dataclass
from datetime import datetime, time, timedelta


@dataclass(frozen=True)
class Schedule:
    """Daily, unless it names a weekday or a day of the month.

    Keep clear of 02:00 to 03:59, which a change to summer time skips somewhere in Europe.
    """

    hours: tuple[int, ...]
    minute: int = 0
    weekday: int | None = None
    """0 is Monday."""
    day: int | None = None
    needs: str | None = None
    """The role in `scrapy sites` without which it has nothing to do."""

    def last_due(self, now: datetime) -> datetime:
        days = (now.date() - timedelta(days=back) for back in range(63))
        moments = (
            datetime.combine(day, time(hour, self.minute), now.tzinfo)
            for day in days
            if self.weekday in (None, day.weekday()) and self.day in (None, day.day)
            for hour in sorted(self.hours, reverse=True)
        )
        return next(moment for moment in moments if moment <= now)

    def __str__(self) -> str:
        if len(self.hours) == 24:
            return "every hour"
        times = ", ".join(f"{hour:02}:{self.minute:02}" for hour in self.hours)
        if self.day:
            return f"on day {self.day} of each month at {times}"
        if self.weekday is not None:
            return f"every {calendar.day_name[self.weekday]} at {times}"
        return f"every day at {times}"


EVERY_HOUR = tuple(range(24))
