"""The database's clock, which may be stepped by NTP or by hand, and a clock that is not."""

import math
import os
import socket
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

SMALLEST_STEP = 0.05
TICK = 0.01
"""How coarse `uptime` is."""


def uptime() -> float:
    """Seconds that no one can set, and that every process of one `boot` agrees on."""
    return os.times().elapsed


@cache
def boot() -> str:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return socket.gethostname()


class Clock:
    def __init__(self) -> None:
        self._offset = 0.0
        self._most_ahead = math.inf
        self._jump = self._jumped_at = 0.0

    def now(self) -> float:
        return time.time() + self._offset

    def observe(self, now: float, asked_at: float) -> None:
        """Takes in a reading that was made between `asked_at`, a monotonic time, and this call."""
        self._offset = now - time.time()
        if now - time.monotonic() > self._most_ahead + SMALLEST_STEP:
            self._jump, self._jumped_at = now - asked_at - self._most_ahead, now
        self._most_ahead = now - asked_at

    def restated(self, moment: float, ahead: float) -> float:
        """A stored moment, moved with the clock if that has jumped forward since it was stored.

        When it was stored, it was at most `ahead` seconds away.
        """
        return max(moment, min(moment + self._jump, self._jumped_at + ahead))
