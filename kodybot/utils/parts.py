"""`itertools.batched`, which Python 3.11 lacks."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_parts(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """The default suits a statement, which takes only so many values."""
    listed = list(values)
    return (listed[start : start + size] for start in range(0, len(listed), size))
