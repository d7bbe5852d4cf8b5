"""Parses HTML within a bound on time and memory.

The standard's own algorithm is quadratic in several ways, so no look at the markup can tell what
a page will cost. lexbor cannot be told to stop, but it reads its input in place and without the
GIL. So a thread looks on, and blanks the input of a parse that costs too much, which then ends.

That does not stop the work on a tag that has been read, and one with 100,000 attributes takes 30
times as long to build as to read. So a parse that is not over at once is ended, and is done again
only after another process, which can be killed, has come through it.
"""

import ctypes
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from kodybot.errors import TooCostly, Unread
from kodybot.utils.phrases import phrase
from kodybot.utils.usage import give_back_memory, resident_bytes

SECONDS, MEGABYTES = 1, 200

# No markup takes more for its size, unless the parser copies its elements over and over.
_LEAST_MEGABYTES, _BYTES_PER_BYTE = 30, 100
_LOOK_EVERY, _LOOKS_UNTIL_IDLE = 0.02, 100
_AT_ONCE = 0.015
_REHEARSAL = """
import resource, signal, sys
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]),) * 2)
signal.setitimer(signal.ITIMER_PROF, float(sys.argv[1]))
LexborHTMLParser(sys.stdin.buffer.read(), options=LexborDocumentOptions.WO_EVENTS)
"""


@dataclass(eq=False)
class _Parse:
    markup: bytes
    seconds: float
    first_seen: tuple[float, int] | None = None
    excess: str | None = None
    is_slow: bool = False

    def look(self) -> None:
        seconds, size = now = time.process_time(), resident_bytes()
        self.first_seen = self.first_seen or now
        most = _megabytes_for(self.markup)
        if size - self.first_seen[1] > most * 1_000_000:
            self.excess = phrase(f"{most} MB of memory")
        elif seconds - self.first_seen[0] > self.seconds:
            self.is_slow = True
        if self.excess or self.is_slow:
            ctypes.memset(self.markup, ord(" "), len(self.markup))  # type: ignore[arg-type]


_under_way: set[_Parse] = set()
_is_wanted = threading.Event()
_onlooker: threading.Thread | None = None


def parse(html: bytes) -> tuple[LexborHTMLParser, bool]:
    """The tree, and whether that took long enough to be noticed. Raises `TooCostly`."""
    if parsed := _within(_AT_ONCE, html):
        return parsed
    if _is_slow_elsewhere(html) or not (parsed := _within(SECONDS, html)):
        raise _too_costly(f"{SECONDS} s")
    return parsed[0], True


def _megabytes_for(html: bytes) -> int:
    return min(MEGABYTES, _LEAST_MEGABYTES + _BYTES_PER_BYTE * len(html) // 1_000_000)


def _too_costly(excess: str) -> TooCostly:
    return TooCostly(f"parsing its HTML takes more than {excess}")


def _is_slow_elsewhere(html: bytes) -> bool:
    """It may run out of memory instead, but only well after a parse here would be ended."""
    memory = 2 * _megabytes_for(html) * 1_000_000
    command = [sys.executable, "-P", "-c", _REHEARSAL, str(SECONDS), str(memory)]
    with suppress(OSError):
        done = subprocess.run(command, input=html, capture_output=True, check=False)
        return done.returncode == -signal.SIGPROF
    return False


def _within(seconds: float, html: bytes) -> tuple[LexborHTMLParser, bool] | None:
    """None if it takes longer."""
    # A copy, as it may be blanked. Python shares the objects for the shortest byte strings.
    current = _Parse(bytes(memoryview(html)).ljust(2), seconds)
    _under_way.add(current)
    try:
        _wake_onlooker()
        # With events, each <option> makes lexbor look through all of its <select>.
        tree = LexborHTMLParser(current.markup, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError:
        tree = None
    finally:
        _under_way.remove(current)
    if current.excess or current.is_slow:
        del tree
        give_back_memory()
        if current.excess:
            raise _too_costly(current.excess)
        return None
    if tree is None:
        raise Unread("its HTML could not be parsed")
    return tree, current.first_seen is not None


def _wake_onlooker() -> None:
    global _onlooker
    if not (_onlooker and _onlooker.is_alive()):
        _onlooker = threading.Thread(target=_look_on, name="kodybot-parses", daemon=True)
        _onlooker.start()
    if not _is_wanted.is_set():
        _is_wanted.set()


def _look_on() -> None:
    while _is_wanted.wait():
        _is_wanted.clear()
        for _ in range(_LOOKS_UNTIL_IDLE):
            time.sleep(_LOOK_EVERY)
            for each in list(_under_way):
                each.look()
        if _under_way:
            _is_wanted.set()
