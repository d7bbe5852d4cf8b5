"""Reads stored items back, for `scrapy results` and the server."""

from collections.abc import Iterator
from contextlib import closing
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import select

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.items.records import as_item, columns_of
from kodybot.operations.purge import family_of_task
from kodybot.storage import blocks, results, runs
from kodybot.storage.database import Database
from kodybot.storage.opening import open_index
from kodybot.storage.results import Wanted
from kodybot.storage.tables.codai import pages
from kodybot.tasks.arguments import site_named
from kodybot.tasks.loader import SpiderLoader, load_task, task_named
from kodybot.utils.terminal import plain
from kodybot.utils.times import day_bounds, minute

LAST = "last"
"""In place of a run's id."""

_AT_ONCE = 200
_task_named = cache(task_named)


class NoSuchRun(WrongCall):
    """It has not started yet, or was never there."""


class Stored(NamedTuple):
    id: int
    task: str
    stored_at: float
    item: dict[str, Any]


class Results:
    def __init__(self, config: Config, state: Database) -> None:
        self._config, self._state = config, state

    def wanted(
        self,
        task: str | None,
        run: str | None,
        site: str | None,
        kind: str | None,
        since: date | None,
        until: date | None,
    ) -> Wanted:
        """From a user's words. Raises `WrongCall`."""
        self.check_task(task)
        run_id = self.run(run, task).id if run else None
        return Wanted(task, run_id, site and site_named(site), kind, *day_bounds(since, until))

    def check_task(self, task: str | None) -> None:
        """One that has since been renamed or removed still has its runs."""
        if task and not _task_named(task) and not self.runs(task, None, 1):
            load_task(SpiderLoader(), task)

    def run(self, name: str, task: str | None = None) -> runs.Run:
        with self._state.reading() as connection:
            found = runs.named(connection, name, now := self._state.now())
            if not found and name == LAST:
                latest = runs.latest(connection, now)
                found = next((each for each in latest[::-1] if task in (None, each.task)), None)
        if not found:
            raise NoSuchRun(f"There is no run {name!r}. One that is waiting has no record yet.")
        return found

    def runs(self, task: str | None, below: int | None, most: int | None) -> dict[int, runs.Run]:
        with self._state.reading() as connection:
            return runs.page(connection, task, below, most, self._state.now())

    def page(self, wanted: Wanted, after: int, most: int) -> tuple[list[Stored], int | None]:
        """Oldest first, and the `after` of the next page if there is one."""
        rows = results.page(self._state, wanted, after, most + 1)
        with self._state.reading() as connection:
            # A block counts from the moment it is made, though its purge may not be through.
            own = blocks.listed(
                connection, {s for row in rows for s in (row.site, row.final_site) if s}
            )
        find = blocks.Blocks(own).find
        found = [
            Stored(row.id, row.task, row.stored_at, row.item | {"run": row.run or None})
            for row in rows[:most]
            if not (
                own and any(find(family_of_task(row.task), u) for u in (row.url, row.final_url))
            )
        ]
        self._add_indexed_text(found)
        return found, rows[most - 1].id if rows[most:] else None

    def all(self, wanted: Wanted) -> Iterator[Stored]:
        after: int | None = 0
        while after is not None:
            found, after = self.page(wanted, after, _AT_ONCE)
            yield from found

    def columns(self, wanted: Wanted) -> list[str]:
        """Those of the export of each task that has something to show."""
        with self._state.reading() as connection:
            names = [wanted.task] if wanted.task else results.tasks(connection, wanted)
        tasks = [_task_named(name) for name in names]
        if not all(tasks):
            return list({name: None for each in self.all(wanted) for name in each.item})
        return columns_of(type_ for task in tasks if task for type_ in task.item_types())

    def _add_indexed_text(self, found: list[Stored]) -> None:
        """As the index has it now. A page that has left the index has none."""
        items = [
            (each.item.get("final_url") or each.item["url"], each.item)
            for each in found
            if family_of_task(each.task) == "codai" and each.item.get("title", "") is None
        ]
        if not items:
            return
        query = select(pages.c.url, pages.c.title, pages.c.text)
        with closing(open_index(self._config)) as index, index.reading() as connection:
            rows = connection.execute(query.where(pages.c.url.in_([url for url, _ in items])))
            indexed = {row.url: row for row in rows}
        for url, item in items:
            if row := indexed.get(url):
                item |= {name: getattr(row, name) for name in ("title", "text") if name in item}


def for_people(found: Iterator[Stored]) -> Iterator[str]:
    heading = None
    for _, name, stored_at, record in found:
        if heading != (name, record["run"]):
            run = f", run {plain(record['run'])}" if record["run"] else ""
            yield f"{chr(10) * bool(heading)}{name}, {minute(stored_at)}{run}"
            heading = name, record["run"]
        task = _task_named(name)
        blank = {field: "" for field in task.withholds if not record.get(field)} if task else {}
        item = as_item(task.item_types(), record | blank) if task else None
        yield f"  {item.label() if item else record['kind']:<11}  {plain(record['url'])}"
        if item and not blank.keys() & record.keys() and (summary := item.summary()):
            yield f"{'':<17}{plain(summary)}"
