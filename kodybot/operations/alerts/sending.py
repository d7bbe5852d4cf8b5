"""Gets entries to a destination in as few messages as it takes, past its limits and refusals."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple, TypeVar

from kodybot.operations.alerts.recipients import channel_to, is_mail
from kodybot.services.messages import Line, NotDelivered, Refused
from kodybot.storage import locks
from kodybot.storage.alerts import Key
from kodybot.storage.database import Database

T = TypeVar("T")

_RETRY_WAITS = (1, 2)
# Well inside the lease on the lock, which is renewed before each attempt.
_LONGEST_WAIT = 8
_AT_ONCE, _MOST_REFUSED = 8, 3


class Entry(NamedTuple):
    """What stays together in one message."""

    heading: Line
    lines: Sequence[Line]
    bare: Line = ()
    """The same without a word from the site, for a service that refuses the lines."""
    keys: Sequence[Key] = ()
    alerts: int = 0


class Letter(NamedTuple):
    subject: str
    entries: list[Entry]


class Taken(Exception):
    """Another process is sending there."""


class Sender:
    def __init__(self, database: Database, destination: str, deadline: float, what: str) -> None:
        self._database, self._destination, self._deadline = database, destination, deadline
        self._claim = locks.LockRequest(f"{what} to {destination}", secrets.token_hex(8))
        self._refused_in_a_row = 0
        self.refusal: Refused | None = None
        """Why an entry was left out."""

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._hold()
        try:
            yield
        finally:
            with self._database.writing(*locks.name_of(self._claim)) as tx:
                locks.give_up(tx, [self._claim])

    def send(self, letter: Letter) -> Iterator[list[Entry]]:
        """Yields the entries of each message when it has been taken."""
        self._channel = channel_to(self._destination)
        part: list[Entry] = []
        size = 0
        for entry in letter.entries:
            headed = self._channel.size([(), entry.heading, *entry.lines])
            is_under = part and part[-1].heading == entry.heading
            size += self._channel.size(entry.lines) if is_under else headed
            if part and size > self._channel.longest:
                yield from self._send(letter.subject, part)
                part, size = [], headed
            part.append(entry)
        if part:
            yield from self._send(letter.subject, part)

    def _send(self, subject: str, part: list[Entry]) -> Iterator[list[Entry]]:
        """A message that is refused is halved, until the entry that is to blame stands alone."""
        try:
            self._post(subject, lines_of(part))
        except Refused as refusal:
            if half := len(part) // 2:
                yield from self._send(subject, part[:half])
                yield from self._send(subject, part[half:])
            elif bare := part[0].bare:
                yield from self._send(subject, [part[0]._replace(lines=[bare], bare=())])
            else:
                self.refusal, self._refused_in_a_row = refusal, self._refused_in_a_row + 1
                if self._refused_in_a_row == _MOST_REFUSED:
                    raise NotDelivered(str(refusal)) from None
        else:
            self._refused_in_a_row = 0
            yield part

    def _post(self, subject: str, lines: list[Line]) -> None:
        for usual in (*_RETRY_WAITS, None):
            if time.monotonic() > self._deadline:
                raise NotDelivered("there was no time for all")
            self._hold()
            try:
                return self._channel.post(subject, lines)
            except NotDelivered as error:
                most = min(_LONGEST_WAIT, self._deadline - time.monotonic())
                if usual is None or error.wait is None or max(usual, error.wait) > most:
                    raise
                time.sleep(max(usual, error.wait))
        return None

    def _hold(self) -> None:
        with self._database.writing(*locks.name_of(self._claim)) as tx:
            is_taken = locks.take(tx, [self._claim])[0]
        if is_taken:
            raise Taken


def lines_of(entries: Iterable[Entry]) -> list[Line]:
    lines: list[Line] = []
    for heading, own in groupby(entries, lambda entry: entry.heading):
        lines += [(), heading] if heading else [()]
        lines += (line for entry in own for line in entry.lines)
    return lines[1:]


def to_each(destinations: Iterable[str], work: Callable[[str], T]) -> list[T]:
    """Side by side, so that one that hangs holds up no other. Mail shares a server, and a turn."""
    mail = [*filter(is_mail, listed := list(destinations))]
    turns = [mail, *([each] for each in listed if each not in mail)]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [each for done in pool.map(lambda turn: [*map(work, turn)], turns) for each in done]
