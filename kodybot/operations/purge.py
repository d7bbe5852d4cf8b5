"""Deletes what one family of bots has stored from blocked pages and sites.

A table takes part by declaring `info={"bot": family}` and a `site` column; a page block reaches
the rows whose `url` or `final_url` it covers, or the columns that `info` names as "addresses". The
ledger stays, and so do the paces, pauses and once-only records that keep the other promises. Rows
are found before the transaction begins, so running crawls wait only for the deletion.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any

from sqlalchemy import MetaData, Table, bindparam, null, select

from kodybot.codai import index
from kodybot.config import Config
from kodybot.operations import images
from kodybot.policy.bots import BOTS
from kodybot.storage.blocks import Block, Blocks, family_of
from kodybot.storage.database import Database
from kodybot.storage.opening import open_index
from kodybot.storage.scrubbing import empty_log, scrub
from kodybot.storage.tables import INDEX, STATE
from kodybot.storage.tables.base import IN_EACH_ROW
from kodybot.storage.tables.codai import pages
from kodybot.storage.tables.core import results, robots
from kodybot.storage.tables.kody import source_pages, sources
from kodybot.storage.transaction import Transaction
from kodybot.tasks.loader import task_named
from kodybot.utils.parts import in_parts

_AT_ONCE = 2000
_ADDRESS_COLUMNS = ("url", "final_url")


class Purge:
    def __init__(self, config: Config, state: Database, family: str, blocks: list[Block]) -> None:
        self._config, self._state, self._family = config, state, family
        self._blocks = Blocks(blocks)
        self._sites = {block.site for block in blocks}
        self._whole_sites = {block.site for block in blocks if block.whole_site}
        self._removed: Counter[str] = Counter()
        self._tasks: set[str] = set()

    def run(self, loose_images: Iterable[str] = ()) -> Counter[str]:
        """Returns how much left each table. `loose_images` are of pages that were never stored."""
        self._state.wait_for_writers()
        self._results(set(loose_images))
        self._robots()
        self._tables(self._state, STATE)
        if self._family == "codai":
            with closing(open_index(self._config)) as database:
                database.wait_for_writers()
                self._index(database)
                self._tables(database, INDEX)
        return +self._removed

    def scrub(self) -> None:
        """Scrubs the database that holds the family's text."""
        if self._family == "codai" and self._state.is_sqlite:
            # The index is too large to go through, so its rows are padded to leave no copies.
            with closing(open_index(self._config)) as database:
                empty_log(database)
        # codai's own tasks keep their text in the index alone.
        tasks = map(task_named, self._tasks)
        if self._family != "codai" or not all(task and task.withholds for task in tasks):
            scrub(self._state)

    def _covers(self, url: str | None) -> bool:
        return self._blocks.find(self._family, url) is not None

    def _among(self, read: object) -> bool:
        """Whether a blocked page is one of the `pages` that an answer was drawn from."""
        pages_read = read if isinstance(read, list) else ()
        return any(isinstance(each, dict) and self._covers(each.get("url")) for each in pages_read)

    def _results(self, doomed_images: set[str]) -> None:
        c = results.c
        parts = (c.id, c.task, c.url, c.final_url, c.item["pages"], c.item["images"])
        query = select(*parts).where(c.site.in_(self._sites) | c.final_site.in_(self._sites))
        drew_on_pages = c.item["pages"].as_string().is_not(None)
        query = query.where(self._blocks.may_cover(c.url, c.final_url) | drew_on_pages)
        doomed: list[list[int]] = []
        with self._state.reading() as connection:
            rows = connection.execute(query.execution_options(yield_per=_AT_ONCE))
            for number, task, url, final_url, read, shown in rows:
                if family_of_task(task) == self._family and (
                    self._covers(url) or self._covers(final_url) or self._among(read)
                ):
                    doomed.append([number])
                    doomed_images.update(file for _, file in images.saved_in(shown))
                    self._tasks.add(task)
        self._delete(self._state, results, doomed)
        if self._family == "kody":
            self._removed["images"] += images.sweep(self._config, self._state, doomed_images)
            self._sources()

    def _sources(self) -> None:
        """The answer goes and its date stays, as that keeps the site from being read too soon."""
        with self._state.reading() as connection:
            c = sources.c
            query = select(c.site, c.answer, source_pages.c.url).where(c.site.in_(self._sites))
            rows = connection.execute(query.outerjoin(source_pages, source_pages.c.site == c.site))
            doomed = {
                site
                for site, answer, read in rows
                if answer
                and (site in self._whole_sites or self._covers(read) or self._covers(answer["url"]))
            }
        erase = sources.update().where(sources.c.site.in_(doomed)).values(answer=null())
        self._state.transact(partial(Transaction.execute, statement=erase))
        self._removed[sources.name] += len(doomed)

    def _robots(self) -> None:
        tokens = [self._config.identity(bot).name for bot in BOTS if family_of(bot) == self._family]
        with self._state.reading() as connection:
            rows = connection.execute(select(*robots.primary_key).where(robots.c.token.in_(tokens)))
            found = ((row, self._blocks.find(self._family, f"{row.origin}/")) for row in rows)
            doomed = [row for row, block in found if block and block.whole_site]
        self._delete(self._state, robots, doomed)

    def _tables(self, database: Database, schema: MetaData) -> None:
        for table in reversed(schema.sorted_tables):
            is_theirs = table.info.get("bot") in (self._family, IN_EACH_ROW)
            if is_theirs and table not in (pages, sources):
                self._delete(database, table, self._find(database, table, list(table.primary_key)))

    def _index(self, database: Database) -> None:
        urls, ids = [url for [url] in self._find(database, pages, [pages.c.url])], []
        for some in in_parts(urls, _AT_ONCE):
            ids += database.transact(partial(index.delete, urls=some))
        if ids:
            # Every task imports this module, and few need numpy.
            from kodybot.codai import segments

            segments.erase(database, ids)
        self._removed[pages.name] += len(urls)

    def _find(self, database: Database, table: Table, wanted: list[Any]) -> list[Sequence[Any]]:
        names = table.info.get("addresses", _ADDRESS_COLUMNS)
        addresses = [table.c[name] for name in names if name in table.c]
        query = select(*wanted, table.c.site, *addresses).where(self._blocks.may_cover(*addresses))
        if table.info["bot"] == IN_EACH_ROW:
            query = query.where(table.c.bot == self._family)
        if "final_url" not in table.c and not table.info.get("on_any_site"):
            query = query.where(table.c.site.in_(self._sites))
        site = len(wanted)
        with database.reading() as connection:
            return [
                row[:site]
                for row in connection.execute(query).yield_per(_AT_ONCE)
                if row[site] in self._whole_sites or any(map(self._covers, row[site + 1 :]))
            ]

    def _delete(self, database: Database, table: Table, keys: Sequence[Sequence[Any]]) -> None:
        names = [column.name for column in table.primary_key]
        statement = table.delete().where(*(table.c[name] == bindparam(name) for name in names))
        for some in in_parts(keys, _AT_ONCE):
            rows = [dict(zip(names, key, strict=True)) for key in some]
            database.transact(partial(Transaction.execute_many, statement=statement, rows=rows))
        self._removed[table.name] += len(keys)


@cache
def family_of_task(name: str) -> str:
    task = task_named(name)
    return family_of(task.policy.bot) if task else name.partition("_")[0]
