"""What a run may keep of an item, and how that is stored."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

from kodybot.downloader.runtime import Runtime
from kodybot.errors import UndeclaredItem
from kodybot.items.base import Item
from kodybot.items.limits import within_limits
from kodybot.policy.bots import Bot
from kodybot.storage import results
from kodybot.storage.batcher import Job, about, names_of
from kodybot.storage.blocks import Block
from kodybot.storage.transaction import Transaction

already_stored = ContextVar("already_stored", default=False)
"""Whether the item that is in the pipelines was stored before it entered them."""


@dataclass(frozen=True)
class Keeper:
    runtime: Runtime
    task: str
    bot: Bot
    types: tuple[type, ...]
    stores: bool
    withholds: tuple[str, ...]

    def allowed(self, item: object) -> Item:
        """A copy that is within its limits and carries the run's id."""
        if type(item) not in self.types:
            raise UndeclaredItem(f"the task may not keep a {type(item).__name__}")
        assert isinstance(item, Item)
        copy = within_limits(item)
        copy.run = self.runtime.run_id
        return copy

    def block_on(self, item: Item) -> Block | None:
        find = self.runtime.blocks.find
        return find(self.bot, item.url) or find(self.bot, getattr(item, "final_url", None))

    def row(self, item: Item) -> dict[str, Any] | None:
        """For an allowed item. Not even `skipped` is stored for a blocked address."""
        if not self.stores or self.block_on(item):
            return None
        record = vars(item)
        return results.row(self.task, record | dict.fromkeys(record.keys() & self.withholds))


class Together(NamedTuple):
    keeper: Keeper
    job: Job[Any, Any]
    argument: Any
    items: Callable[[Any], Sequence[Item]]


def store(tx: Transaction, calls: list[tuple[Keeper, Item]]) -> None:
    """For allowed items. A block counts until they are written, however long they have waited."""
    results.save(tx, [row for keeper, item in calls if (row := keeper.row(item))])


@about(lambda call: names_of(call.job, call.argument))
def store_together(tx: Transaction, calls: list[Together]) -> list[tuple[Any, Sequence[Item]]]:
    """Each job's result, and the items that were stored with it."""
    answers = {}
    for job in dict.fromkeys(call.job for call in calls):
        arguments = [call.argument for call in calls if call.job is job]
        answers[job] = iter(job(tx, arguments) or [None] * len(arguments))
    done, rows = [], list[dict[str, Any]]()
    for keeper, job, _, items_for in calls:
        done.append((result := next(answers[job]), items := items_for(result)))
        rows += filter(None, (keeper.row(keeper.allowed(item)) for item in items))
    results.save(tx, rows)
    return done
