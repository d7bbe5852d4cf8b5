"""Every item that a run has kept, in the order of keeping."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, select

from kodybot.storage import postgres
from kodybot.storage.database import Database
from kodybot.storage.tables.core import results
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import BadAddress, normalise, site_of

_c, _later = results.c, results.alias("later").c
_IS_REPLACED = exists().where(
    _later.url == _c.url, _later.id > _c.id, _later.kind == _c.kind, _later.task == _c.task
)
LATEST = select(results).where(~_IS_REPLACED).subquery("latest")
"""The newest item of each kind that each task has for an address."""

_INSERT = results.insert()
_AT = select(func.max(_c.id)).where(_c.url.in_(bindparam("urls", expanding=True)))
_NEWEST = select(_c.url, _c.kind, _c.item).where(
    _c.id.in_(
        _AT.where(_c.kind.in_(bindparam("kinds", expanding=True)))
        .group_by(_c.url, _c.kind)
        .correlate(None)
    )
)


@dataclass(frozen=True)
class Wanted:
    task: str | None = None
    run: str | None = None
    site: str | None = None
    kind: str | None = None
    since: float | None = None
    before: float | None = None

    @property
    def conditions(self) -> list[Any]:
        names = ("task", "run", "site", "kind")
        return [
            *(_c[name] == value for name in names if (value := getattr(self, name)) is not None),
            *([] if self.since is None else [_c.stored_at >= self.since]),
            *([] if self.before is None else [_c.stored_at < self.before]),
        ]


def row(task: str, item: dict[str, Any]) -> dict[str, Any]:
    """An item as `save` takes it."""
    url, final_url = item["url"], item.get("final_url")
    site = _site(url)
    final_site = _site(final_url) if final_url and final_url != url else ""
    return dict(
        run=item.get("run") or "",
        task=task,
        kind=item["kind"],
        site=site,
        url=url if site else "",
        final_site=final_site or None,
        final_url=final_url if final_site else None,
        item=item,
    )


def save(tx: Transaction, rows: list[dict[str, Any]]) -> None:
    tx.execute_many(_INSERT, [dict(each, stored_at=tx.now) for each in rows])


def latest(tx: Transaction, wanted: list[tuple[str, str]]) -> list[dict[str, Any] | None]:
    """The newest item for each (address, kind), from any task."""
    named = {"urls": [url for url, _ in wanted], "kinds": list({kind for _, kind in wanted})}
    newest = {(url, kind): item for url, kind, item in tx.execute(_NEWEST, named)}
    return [newest.get(each) for each in wanted]


def page(database: Database, wanted: Wanted, after: int, most: int) -> list[Row[Any]]:
    """The rows whose ids follow `after`. No row will turn up among them later."""
    query = select(results).where(_c.id > after, *wanted.conditions).order_by(_c.id)
    with database.reading() as connection:
        if not database.is_sqlite:
            # A writer that drew a lower id may not have committed yet.
            query = query.where(_c.id <= (connection.scalar(select(func.max(_c.id))) or 0))
            postgres.wait_for_writers(connection, database.name)
        return list(connection.execute(query.limit(most)))


def tasks(connection: Connection, wanted: Wanted) -> list[str]:
    query = select(_c.task).where(*wanted.conditions).distinct().order_by(_c.task)
    return list(connection.scalars(query))


def _site(url: str) -> str:
    """Empty for what a user gave as an address, and is none."""
    try:
        return site_of(normalise(url))
    except BadAddress:
        return ""
