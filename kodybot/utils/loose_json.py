"""JSON from outside, where any value may have another shape than it should."""

import json
from decimal import Decimal
from typing import Any


def parse(body: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(body, parse_float=Decimal)
    except (ValueError, RecursionError, ArithmeticError):
        return None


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
    if isinstance(value, bool) or not isinstance(value, str | int):
        return ""
    return " ".join(str(value)[:most].replace("\0", "").split()).encode(errors="replace").decode()


def flag(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None
