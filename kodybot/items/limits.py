"""Holds an item's fields to the limits in their annotations."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
Cut = Callable[[Any], Any]


@dataclass(frozen=True)
class Max:
    """The most characters in a string, or entries in a list."""

    length: int


def within_limits(item: T) -> T:
    """A copy with the declared fields alone. Raises TypeError for a value of another type."""
    hint: Any = type(item)
    copy: T = cutter(hint)(item)
    return copy


def limit_of(item: type, name: str) -> int | None:
    """The limit on a field itself, if it is a string or a list."""
    hint = get_type_hints(item, include_extras=True)[name]
    limits = (each for part in (hint, *get_args(hint)) for each in get_args(part))
    return next((each.length for each in limits if isinstance(each, Max)), None)


@cache
def cutter(hint: Any) -> Cut:
    """Raises TypeError if a value of this type could hold text without limit."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        cut = cutter(arguments[0])
        return lambda value: None if value is None else cut(value)
    if origin is Annotated:
        return _limited(arguments[0], arguments[1].length)
    if hint in (bool, int, float):
        return lambda value: _checked(value, (bool, int, float))
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint, include_extras=True)
        cuts = [(field.name, cutter(hints[field.name])) for field in fields(hint) if field.init]
        return lambda value: hint(**{name: cut(getattr(value, name)) for name, cut in cuts})
    raise TypeError(f"{hint} has no limit")


def _limited(hint: Any, length: int) -> Cut:
    if hint is str:
        return lambda value: _storable(_checked(value, str)[:length])
    cut = cutter(get_args(hint)[0])
    return lambda value: [cut(entry) for entry in _checked(value, list)[:length]]


def _storable(text: str) -> str:
    """PostgreSQL cannot store NUL, and half a surrogate pair, which JSON may hold, is not UTF-8."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode(errors="replace").decode()


def _checked(value: Any, expected: Any) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"a field holds an undeclared {type(value).__name__}")
    return value
