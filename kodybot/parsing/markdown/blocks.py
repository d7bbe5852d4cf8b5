"""Blocks of Markdown, laid out inside their lists and quotes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from math import inf
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.markdown.table import number_in

_ROMAN = (("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


@dataclass(eq=False)
class List:
    number: int | None = None
    step: int = 1
    letter: str = ""
    last: "Container | None" = None

    def item(self, node: LexborNode) -> "Container":
        self.last = Container(*self._marker(node), self)
        return self.last

    def _marker(self, node: LexborNode) -> tuple[str, str]:
        if self.number is None:
            return "- ", "  "
        number = number_in(node, "value", self.number)
        self.number = number + self.step
        if label := _label(number, self.letter):
            return f"- {label}. ", "  "
        return f"{number}. ", " " * len(f"{number}. ")


@dataclass(eq=False)
class Container:
    """A list item or a quote."""

    marker: str
    indent: str
    of: List | None = None
    is_begun: bool = False


class Block(NamedTuple):
    lines: list[str]
    containers: tuple[Container, ...]


def joined(blocks: Iterator[Block], room: float = inf) -> str:
    written: list[str] = []
    above: tuple[Container, ...] = ()
    for lines, containers in blocks:
        begun = tuple(takewhile(lambda container: container.is_begun, containers))
        if written and not _is_next_item(containers, len(begun), above):
            written.append("".join(container.indent for container in begun).rstrip())
        first = "".join(each.indent if each.is_begun else each.marker for each in containers)
        indent = "".join(container.indent for container in containers)
        written.append(first + lines[0])
        written += (indent + line if line else indent.rstrip() for line in lines[1:])
        for container in containers:
            container.is_begun = True
        above = containers
        if (room := room - sum(map(len, lines)) - 1) < -1:
            break
    return "\n".join(written)


def _is_next_item(now: tuple[Container, ...], depth: int, above: tuple[Container, ...]) -> bool:
    """Whether a block begins a list item that needs no empty line before it."""
    if depth == len(now) or not (item := now[depth]).of:
        return False
    if depth < len(above):
        return above[depth].of is item.of
    return bool(above and above[-1].of) and item.marker in ("- ", "1. ")


def list_of(node: LexborNode) -> List:
    if node.tag != "ol":
        return List()
    is_reversed = "reversed" in node.attrs
    first = sum(child.tag == "li" for child in node.iter()) if is_reversed else 1
    letter = node.attrs.get("type") or ""
    return List(number_in(node, "start", first), -1 if is_reversed else 1, letter)


def _label(number: int, letter: str) -> str:
    """What a list counts with, where Markdown cannot: the text may refer to "point b"."""
    label = str(number) if number < 0 else ""
    if letter in ("a", "A") and 0 < number <= 26:
        label = chr(ord("a") + number - 1)
    elif letter in ("i", "I") and 0 < number < 50:
        for numeral, value in _ROMAN:
            times, number = divmod(number, value)
            label += numeral * times
    return label.upper() if letter.isupper() else label
