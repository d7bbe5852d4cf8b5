"""Tells a passing failure of a page or a site from one that lasts."""

from typing import NamedTuple

from kodybot.errors import Ending, NoSuchHost, NotSent, RobotsUnavailable, Unread
from kodybot.web import responses

HOUR, DAY = 3600, 24 * 3600
TOO_LONG = 21 * DAY

# Nobody saw the time between two visits. This is less than TOO_LONG, so it takes three of them.
_LONGEST_STEP = 14 * DAY
_LONGEST_PAUSE = 30 * DAY


class Streak(NamedTuple):
    """Visits in a row that failed: when the last one was, and how many seconds they span."""

    failed_at: float | None = None
    failing_for: float | None = None

    def at(self, now: float) -> "Streak":
        """With one more failure."""
        step = 0 if self.failed_at is None else min(max(now - self.failed_at, 0), _LONGEST_STEP)
        return Streak(now, (self.failing_for or 0) + step)

    @property
    def is_too_long(self) -> bool:
        return (self.failing_for or 0) >= TOO_LONG

    @property
    def retry_at(self) -> float:
        """When a site that is down is tried again. In its first hour, every run does."""
        seconds = self.failing_for or 0
        return (self.failed_at or 0) + (0 if seconds < HOUR else min(seconds / 2, _LONGEST_PAUSE))


def for_weeks(unread: Unread) -> str:
    return f"it has failed at every visit for weeks ({unread.reason})"


def counts(unread: Unread) -> bool:
    """Whether it was the site's doing. What we chose or failed to do says nothing of the page."""
    if isinstance(unread, NotSent) and not is_down(unread):
        return False
    return responses.ending(unread) not in (Ending.WE_FAILED, Ending.LEFT)


def is_down(unread: Unread) -> bool:
    """Whether no page of the origin can be asked for."""
    return isinstance(unread, RobotsUnavailable | NoSuchHost)
