"""Reads the ledger in order, with as few values a row as will do: fetching is half of an audit."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Integer, cast, event, func, select, type_coerce
from sqlalchemy.types import NullType

from kodybot.storage.tables.core import ledger

_BETWEEN = "\x1f"


class Sites(NamedTuple):
    """Those from one name to another."""

    first: str
    last: str
    are_much_of_it: bool
    """Going through the whole ledger is then quicker than picking out their rows."""


class Entry:
    """The rest of the row in hand. One serves for all rows, and is read faster than they are."""

    run: str
    url: str
    at: float
    ended_at: float | None
    gap: float
    status: int | None
    clock_step: float | None


class Alike(NamedTuple):
    """What many rows share. It comes as one text, after the site."""

    task: str
    bot: str
    word: str
    role: str
    token: str
    user_agent: str
    signed: str
    method: str
    robots_rule: str
    """Last, as it is a site's text and may hold the separator."""


def ungroup(group: str) -> tuple[str, Alike]:
    """The site, and what else the text holds."""
    site, *fields = group.split(_BETWEEN, len(Alike._fields))
    return site, Alike(*fields)


def in_order(connection: Connection, sites: Sites | None) -> Any:
    """Each row is a text for `ungroup`, and then the fields of an `Entry`."""
    c, is_sqlite = ledger.c, connection.dialect.name == "sqlite"
    changed = {"signed": cast(c.signed, Integer), "word": func.coalesce(c.word, "")}
    shared = [changed.get(name, c[name]) for name in ("site", *Alike._fields)]
    if is_sqlite:
        group = func.printf(_BETWEEN.join("%s" for _ in shared), *shared)
    else:
        group = func.concat_ws(_BETWEEN, *shared)
        # Times then travel in binary, and need not be written out and parsed.
        event.listen(connection, "before_cursor_execute", _in_binary)
    untyped = (type_coerce(c[name], NullType) for name in Entry.__annotations__)
    query = select(group, *untyped).execution_options(yield_per=2000)
    if not sites:
        query = query.order_by(c.id)
    elif sites.are_much_of_it:
        # As an expression, it keeps the index from being used.
        query = query.where((c.site + "").between(sites.first, sites.last)).order_by(c.id)
    elif is_sqlite:
        # This way it sorts the ids alone.
        own = select(c.id).where(c.site.between(sites.first, sites.last)).correlate(None)
        query = query.where(c.id.in_(own)).order_by(c.id)
    else:
        # By the id itself, it would walk the whole table for each part.
        query = query.where(c.site.between(sites.first, sites.last)).order_by(c.id + 0)
    return connection.execute(query)


def _in_binary(_: Connection, cursor: Any, *__: object) -> None:
    cursor.format = 1
