"""Items as plain JSON values, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kodybot.items.base import Item


def columns_of(types: Iterable[type]) -> list[str]:
    names = dict.fromkeys(field.name for type_ in types for field in fields(type_))
    return sorted(names, key=lambda name: name == "run")


def as_item(types: Iterable[type], record: Mapping[str, Any]) -> Item | None:
    """As the one of `types` that has its kind and its fields."""
    for type_ in types:
        given = _arguments(type_) & record.keys()
        try:
            item: Item = _adapter(type_).validate_python({name: record[name] for name in given})
        except ValidationError:
            continue
        if item.kind == record["kind"]:
            return item
    return None


@cache
def _arguments(type_: Any) -> frozenset[str]:
    return frozenset(field.name for field in fields(type_) if field.init)


@cache
def _adapter(type_: Any) -> TypeAdapter[Any]:
    return TypeAdapter(type_)
