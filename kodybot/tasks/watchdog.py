"""Ends a visit that holds the event loop for too long, whichever parser it is in.

A timer on the process's CPU time interrupts Python code and regular expressions. It counts only
what one visit does without a pause, so neither a busy machine nor a slow site sets it off.
"""

import asyncio
import atexit
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from traceback import walk_stack
from types import FrameType

from kodybot.parsing.bounded import TooCostly
from kodybot.policy import MB
from kodybot.utils.usage import resident_bytes

SECONDS, SECONDS_PER_MB, MEGABYTES = 4, 0.5, 500

_TICK = 0.1


@dataclass(slots=True)
class _Visit:
    largest_answer: int = 0


@dataclass(slots=True)
class _Stretch:
    task: object
    began: float
    size: int


_visit: ContextVar[_Visit | None] = ContextVar("visit", default=None)
_stretch: _Stretch | None = None


@contextmanager
def watched() -> Iterator[None]:
    """Raises `TooCostly` in the work inside, and in the asyncio tasks that it starts."""
    _start_timer()
    token = _visit.set(_Visit())
    try:
        yield
    except (RecursionError, MemoryError):
        raise TooCostly("it is too deeply nested or too large to read") from None
    finally:
        _visit.reset(token)


def allow_for(size: int) -> None:
    """Gives the visit more time for an answer of so many bytes."""
    if visit := _visit.get():
        visit.largest_answer = max(visit.largest_answer, size)


@cache
def _start_timer() -> None:
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGVTALRM, _look)
        signal.siginterrupt(signal.SIGVTALRM, False)
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)
        # Python takes its handlers away as it exits, and the signal would then kill it.
        atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)


def _look(_: int, frame: FrameType | None) -> None:
    global _stretch
    if not (visit := _visit.get()) or not (task := asyncio.current_task()):
        return
    now, size = time.thread_time(), resident_bytes()
    if not _stretch or _stretch.task is not task or _is_importing(frame):
        _stretch = _Stretch(task, now, size)
        task.get_loop().call_soon_threadsafe(_end_stretch)
    elif now - _stretch.began > (most := SECONDS + SECONDS_PER_MB * visit.largest_answer / MB):
        _stretch = None
        raise TooCostly(f"reading it takes more than {most:.0f} s")
    elif size - _stretch.size > MEGABYTES * MB:
        _stretch = None
        raise TooCostly(f"reading it takes more than {MEGABYTES} MB of memory")


def _end_stretch() -> None:
    global _stretch
    _stretch = None


def _is_importing(frame: FrameType | None) -> bool:
    return any("importlib._bootstrap" in each.f_code.co_filename for each, _ in walk_stack(frame))
