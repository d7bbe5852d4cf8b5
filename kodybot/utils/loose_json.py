"""JSON from outside, where any value may have another shape than it should."""

import json
import re
from decimal import Decimal
from typing import Any

# A quotation mark ends a string only where something that can follow a string comes next.
_TOKEN = re.compile(
    r"/\*.*?(?:\*/|\Z)|//[^\n]*|(?P<open>[{\[])|(?P<close>[}\]])"
    r"""|(?:(?P<quote>["'])"""
    r"""(?P<string>(?:\\.|(?!(?P=quote)(?: *+\r?\n|\s*+(?:[,:}\]/]|\Z))).)*+)["']?"""
    r"""|(?P<bare>[^\s,:{}\[\]"']++(?:,\d\d\b)?))(?P<colon>\s*+:)?""",
    re.DOTALL,
)


def parse(body: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(body, parse_float=Decimal)
    except (ValueError, RecursionError, ArithmeticError):
        return None


def salvage(source: str) -> list[Any]:
    """What faulty JSON was meant to hold, with all its numbers and words as strings.

    Commas, comments and stray quotation marks do not matter. It takes one pass, whatever the input.
    """
    stack: list[Any] = [[]]
    key = None
    for token in _TOKEN.finditer(source):
        value: Any = token["bare"] or token["string"]
        if token["close"]:
            del stack[max(1, len(stack) - 1) :]
        elif token["colon"]:
            key = value.rpartition('"')[2]
        elif token["open"] or value is not None:
            value = {"{": {}, "[": []}.get(token["open"]) if value is None else _unescaped(value)
            if isinstance(stack[-1], list):
                stack[-1].append(value)
            elif key:
                stack[-1][key] = value
            key = None
            if token["open"]:
                stack.append(value)
    return list(stack[0])


def _unescaped(string: str) -> str:
    return parse(f'"{string}"') or string if "\\" in string else string


def dig(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a list. One object counts as a list of one."""
    entries = value if isinstance(value, list) else [value]
    return [entry for entry in entries if isinstance(entry, dict)]


def text(value: Any, most: int = 300) -> str:
    """A string or a whole number as one line that any database can store, else nothing."""
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        return ""
    line = " ".join(str(value)[:most].replace("\0", "").split())
    return line if line.isascii() else line.encode(errors="replace").decode()


def flag(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None
