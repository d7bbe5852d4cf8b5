"""Ends a visit that takes too much time or memory, whichever parser it is in.

A timer on the process's CPU time interrupts Python code and regular expressions. It counts only
what one visit does without a pause, so neither a busy machine nor a slow site sets it off.
"""

import asyncio
import atexit
import gc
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
from weakref import WeakKeyDictionary

from kodybot.errors import TooCostly
from kodybot.utils.usage import give_back_memory, resident_bytes

SECONDS, SECONDS_PER_MB, MEGABYTES = 4, 0.5, 500

MOST_HELD = 800_000
"""The elements of all the large pages that are in memory at once."""

_TICK = 0.1
_MB = 1_000_000
_LARGE_ANSWER, _LARGE_TREE, _LONGEST_WAIT = 500_000, 50_000, 120


@dataclass(slots=True, eq=False)
class _Visit:
    largest_answer: int = 0


@dataclass(slots=True)
class _Stretch:
    task: object
    began: float
    size: int


_visit: ContextVar[_Visit | None] = ContextVar("visit", default=None)
_stretch: _Stretch | None = None
_held: WeakKeyDictionary[object, tuple[_Visit | None, int]] = WeakKeyDictionary()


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


def hold(page: object, elements: int) -> None:
    """Counts a large page while it is in memory. Raises `TooCostly` if there is no room."""
    if elements < _LARGE_TREE:
        return
    if elements + _elements_held() > MOST_HELD:
        gc.collect()
        if elements + _elements_held() > MOST_HELD:
            raise TooCostly("it is large, and other large pages leave no room for it")
    _held[page] = _visit.get(), elements


async def wait_for_room(size: int) -> None:
    """A large answer is not parsed while other visits hold large pages. No other answer waits."""
    if size > _LARGE_ANSWER and _held:
        visit, until = _visit.get(), time.monotonic() + _LONGEST_WAIT
        while _elements_held(but=visit) > MOST_HELD // 4 and time.monotonic() < until:  # noqa: ASYNC110
            await asyncio.sleep(_TICK)
        give_back_memory()


def _elements_held(but: object = ...) -> int:
    return sum(elements for visit, elements in _held.values() if visit is not but)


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
    elif now - _stretch.began > (most := SECONDS + SECONDS_PER_MB * visit.largest_answer / _MB):
        _stretch = None
        raise TooCostly(f"reading it takes more than {most:.0f} s")
    elif size - _stretch.size > MEGABYTES * _MB:
        _stretch = None
        raise TooCostly(f"reading it takes more than {MEGABYTES} MB of memory")


def _end_stretch() -> None:
    global _stretch
    _stretch = None


def _is_importing(frame: FrameType | None) -> bool:
    return any("importlib._bootstrap" in each.f_code.co_filename for each, _ in walk_stack(frame))
