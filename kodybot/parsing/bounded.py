"""Parses HTML within a bound on time and memory.

The standard's own algorithm is quadratic in several ways, so no look at the markup can tell what
a page will cost. lexbor cannot be told to stop, but it reads its input in place and without the
GIL. So a thread looks on, and blanks the input of a parse that costs too much, which then ends.
"""

import ctypes
import threading
import time
from dataclasses import dataclass

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from kodybot.errors import TooCostly, Unread
from kodybot.utils.phrases import phrase
from kodybot.utils.usage import give_back_memory, resident_bytes

SECONDS, MEGABYTES = 1, 200

# No markup takes more for its size, unless the parser copies its elements over and over.
_LEAST_MEGABYTES, _BYTES_PER_BYTE = 30, 100
_LOOK_EVERY, _LOOKS_UNTIL_IDLE = 0.02, 100


@dataclass(eq=False)
class _Parse:
    markup: bytes
    first_seen: tuple[float, int] | None = None
    excess: str | None = None

    def look(self) -> None:
        seconds, size = now = time.process_time(), resident_bytes()
        self.first_seen = self.first_seen or now
        most = min(MEGABYTES, _LEAST_MEGABYTES + _BYTES_PER_BYTE * len(self.markup) // 1_000_000)
        if size - self.first_seen[1] > most * 1_000_000:
            self.excess = phrase(f"{most} MB of memory")
        elif seconds - self.first_seen[0] > SECONDS:
            self.excess = f"{SECONDS} s"
        if self.excess:
            ctypes.memset(self.markup, ord(" "), len(self.markup))  # type: ignore[arg-type]


_under_way: set[_Parse] = set()
_is_wanted = threading.Event()
_onlooker: threading.Thread | None = None


def parse(html: bytes) -> tuple[LexborHTMLParser, bool]:
    """The tree, and whether that took long enough to be noticed. Raises `TooCostly`."""
    # A copy, as it may be blanked. Python shares the objects for the shortest byte strings.
    current = _Parse(bytes(memoryview(html)).ljust(2))
    _under_way.add(current)
    try:
        _wake_onlooker()
        # With events, each <option> makes lexbor look through all of its <select>.
        tree = LexborHTMLParser(current.markup, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError:
        tree = None
    finally:
        _under_way.remove(current)
    if current.excess:
        del tree
        give_back_memory()
        raise TooCostly(f"parsing its HTML takes more than {current.excess}")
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
