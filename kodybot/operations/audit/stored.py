"""What is stored, against what each task may keep."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as schemas
from sqlalchemy import Connection, Text, cast, func, select

from kodybot.codai.items import IndexedPage
from kodybot.items.base import kind_of
from kodybot.items.limits import limit_of
from kodybot.operations.audit import Breach
from kodybot.policy import bots
from kodybot.storage.blocks import Blocklist
from kodybot.storage.pauses import NIGHTLY_BUDGET
from kodybot.storage.tables.codai import pages
from kodybot.storage.tables.core import pauses, results
from kodybot.tasks.loader import Tasks


def audit_results(
    connection: Connection, tasks: Tasks, blocks: Blocklist, ids: tuple[int, int] | None = None
) -> Iterator[Breach]:
    """`ids` are the first and the last to look at."""
    c = results.c
    query = select(c.task, c.kind, c.url, c.stored_at, cast(c.item, Text)).order_by(c.id)
    query = query.where(c.id.between(*ids)) if ids else query
    for name, kind, url, at, item in connection.execute(query.execution_options(yield_per=200)):
        task = tasks.get(name)
        if not task or not task.stores_results:
            yield Breach("kept", name, url, at, "the task may store nothing")
        elif not _is_exactly(task, kind, item):
            detail = f"its stored {kind} holds more than the task may keep"
            yield Breach("kept", name, url, at, detail)
        elif block := blocks.find(task.policy.bot, url):
            yield Breach("block", name, url, at, f"it is stored although {block.reason}")


def audit_pauses(connection: Connection) -> Iterator[Breach]:
    for row in connection.execute(select(pauses).where(pauses.c.waited > NIGHTLY_BUDGET)):
        detail = f"{row.token} waited {row.waited:g} s in the night of {row.night}"
        yield Breach("busy", "", row.site, None, detail)


def audit_index(connection: Connection, blocks: Blocklist) -> Iterator[Breach]:
    most = limit_of(IndexedPage, "text")
    query = select(pages.c.url, pages.c.fetched_at, func.length(pages.c.text))
    for url, at, length in connection.execute(query.execution_options(yield_per=2000)):
        if length > most:
            yield Breach(
                "kept", "codai_crawler", url, at, f"the index holds {length:,} characters of it"
            )
        if block := blocks.find(bots.CODAI_CRAWLER, url):
            yield Breach(
                "block", "codai_crawler", url, at, f"it is indexed although {block.reason}"
            )


def _is_exactly(task: Any, kind: str, stored: str) -> bool:
    """Whether it is of a type that the task keeps, with nothing beyond that type's limits."""
    for validator in _validators(task, kind):
        with suppress(ValidationError):
            validator.validate_json(stored, strict=True)
            return True
    return False


@cache
def _validators(task: Any, kind: str) -> list[SchemaValidator]:
    fixed = dict.fromkeys(task.withholds, schemas.literal_schema([None, ""]))
    fixed["kind"] = schemas.literal_schema([kind])
    own = (each for each in task.item_types() if kind_of(each) in (kind, None))
    return [SchemaValidator(_record(each, fixed)) for each in own]


def _record(type_: Any, fixed: Mapping[str, CoreSchema]) -> CoreSchema:
    hints = get_type_hints(type_, include_extras=True)
    named = {
        each.name: schemas.typed_dict_field(
            fixed.get(each.name) or _schema(hints[each.name]),
            required=each.default is each.default_factory is MISSING,
        )
        for each in fields(type_)
    }
    return schemas.typed_dict_schema(named, extra_behavior="forbid")


def _schema(hint: Any) -> CoreSchema:
    """For the hints that `kodybot.items.limits` allows."""
    if is_dataclass(hint):
        return _record(hint, {})
    if not (arguments := get_args(hint)):
        return schemas.union_schema(
            [schemas.float_schema(), schemas.bool_schema()], mode="left_to_right"
        )
    if get_origin(hint) is not Annotated:
        return schemas.nullable_schema(_schema(arguments[0]))
    if (inner := arguments[0]) is str:
        return schemas.str_schema(max_length=arguments[1].length)
    return schemas.list_schema(_schema(get_args(inner)[0]), max_length=arguments[1].length)
