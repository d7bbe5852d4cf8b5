"""A message for people, before it is put in any service's markup."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from kodybot.utils.terminal import plain

TIMEOUT = 10

_JOINER = "\u2060"
# Chat and mail programs make mentions and links of bare text. An invisible character breaks them.
_LIVE = re.compile(
    r"(?<=@)|(?<=:)(?=//)|(?<=\])(?=\()|(?<=(?<!\w)#)(?=\w)"
    r"|(?<=\w\.)(?=[^\W\d_]{2})(?!(?:txt|xml|json|js|css|html|liquid)\b)"
)


class Span(NamedTuple):
    text: str
    style: Literal["", "bold", "link"] = ""


Line = Sequence[Span]


class NotDelivered(Exception):
    def __init__(self, reason: str, wait: float | None = None) -> None:
        """`wait` is the least time before another try, or None if one would not help now."""
        super().__init__(reason)
        self.wait = wait


class Refused(NotDelivered):
    """It is this message that the service will not take. It may take others."""


class Channel(ABC):
    longest: int
    """Of a message, in the unit of `size`."""

    @abstractmethod
    def post(self, subject: str, lines: Sequence[Line]) -> None:
        """Only mail shows the subject. Raises `NotDelivered`."""

    def written(self, line: Line) -> str:
        return as_text([line])

    def size(self, lines: Sequence[Line]) -> int:
        """An emoji may count as two characters."""
        return sum(len(self.written(line).encode("utf-16")) // 2 for line in lines)


def inert(text: str, longest: int = 300) -> str:
    """Text from a page, on one line, that can neither mention anyone nor link anywhere."""
    return _LIVE.sub(_JOINER, plain(text if len(text) <= longest else f"{text[: longest - 1]}…"))


def as_text(lines: Sequence[Line]) -> str:
    return "\n".join("".join(span.text for span in line) for line in lines)


def for_terminal(lines: Sequence[Line]) -> str:
    """What is copied from there should be what the page said."""
    return as_text(lines).replace(_JOINER, "")
