"""What is stored, against what each task may keep."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, func, select

from kodybot.codai.items import IndexedPage
from kodybot.items.limits import limit_of, within_limits
from kodybot.items.records import as_item
from kodybot.operations.audit import Breach
from kodybot.policy import bots
from kodybot.storage.blocks import Blocklist
from kodybot.storage.pauses import NIGHTLY_BUDGET
from kodybot.storage.tables.codai import pages
from kodybot.storage.tables.core import pauses, results
from kodybot.tasks.base import Task
from kodybot.tasks.loader import Tasks


def audit_results(
    connection: Connection, tasks: Tasks, blocks: Blocklist, ids: tuple[int, int] | None = None
) -> Iterator[Breach]:
    """`ids` are the first and the last to look at."""
    c = results.c
    query = select(c.task, c.kind, c.url, c.stored_at, c.item).order_by(c.id)
    query = query.where(c.id.between(*ids)) if ids else query
    for row in connection.execute(query.execution_options(yield_per=200)):
        task = tasks.get(row.task)
        if not task or not task.stores_results:
            yield Breach("kept", row.task, row.url, row.stored_at, "the task may store nothing")
        elif not _is_exactly(task, row.item):
            detail = f"its stored {row.kind} holds more than the task may keep"
            yield Breach("kept", row.task, row.url, row.stored_at, detail)
        elif block := blocks.find(task.policy.bot, row.url):
            yield Breach(
                "block", row.task, row.url, row.stored_at, f"it is stored although {block.reason}"
            )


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


def _is_exactly(task: type[Task], stored: dict[str, Any]) -> bool:
    """Whether every stored field comes through the type and its limits unchanged."""
    withheld = stored.keys() & task.withholds
    record = stored | dict.fromkeys(withheld, "")
    if any(stored[name] for name in withheld) or not (item := as_item(task.item_types(), record)):
        return False
    kept = within_limits(item)
    # `asdict` is slow, and needed only for a field that holds a dataclass.
    return record.items() <= vars(kept).items() or record.items() <= asdict(kept).items()
