"""Shares out the files that the process may have open."""

import resource
from functools import cache
from pathlib import Path

MOST_VISITS = 1000
# For the databases, the exports, the log and what is imported late.
_RESERVE = 20


@cache
def _room() -> int:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if limit == resource.RLIM_INFINITY:
        limit = 1 << 20
    return limit - len(list(Path("/dev/fd").iterdir())) - _RESERVE


def most_visits() -> int:
    """Each visit has a connection, and some have two for a while."""
    return max(1, min(MOST_VISITS, _room() * 2 // 3))


def most_kept_alive() -> int:
    return (_room() - most_visits()) // 2
