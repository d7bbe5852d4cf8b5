"""How much memory this process holds."""

import ctypes
import resource
import sys
from contextlib import suppress
from pathlib import Path


def resident_bytes() -> int:
    """Where the system does not say, the most that it has ever held."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def give_back_memory() -> None:
    """glibc holds on to what was freed, which would hide the next page's growth."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
