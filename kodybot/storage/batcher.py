"""Runs a crawl's database work in a thread, many jobs to a transaction."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial, wraps
from typing import Any, NamedTuple, TypeVar, cast

from kodybot.errors import StorageError, where_it_failed
from kodybot.storage.database import Database
from kodybot.storage.transaction import Transaction

A = TypeVar("A")
R = TypeVar("R")
Job = Callable[[Transaction, list[A]], Sequence[R] | None]
"""Takes the arguments of every caller in the batch, and returns their results in order.

After a rollback it is called again, with the same arguments.
"""
J = TypeVar("J", bound=Callable[..., Any])

# A driver gives up the GIL at every row and must win it back from a busy event loop, which would
# hold the write lock many times longer. So the loop stands still for a quick batch, and goes on
# without it only when the database really makes it wait.
_STAND_STILL = 0.05
# PostgreSQL's locks share a table of some thousand places.
_MOST_NAMES = 500


class _Call(NamedTuple):
    argument: Any
    future: "asyncio.Future[Any] | None"
    names: Collection[str]


_Batch = dict[Job[Any, Any], list[_Call]]


def about(names: Callable[[Any], Iterable[str]]) -> Callable[[J], J]:
    """Has a job hold, for each argument, the names of what it reads and then changes.

    A batch puts off the calls whose names another transaction has, and does the others. Called
    directly, the job waits for them.
    """

    def decorate(job: J) -> J:
        @wraps(job)
        def holding(tx: Transaction, arguments: Sequence[Any]) -> Any:
            tx.lock(name for argument in arguments for name in names(argument))
            return job(tx, arguments)

        vars(holding)["names"] = names
        return cast(J, holding)

    return decorate


def names_of(job: Job[A, Any], argument: A) -> Collection[str]:
    names = getattr(job, "names", None)
    return set(names(argument)) if names else ()


class Batcher:
    def __init__(
        self,
        database: Database,
        interval: float,
        on_error: Callable[[StorageError], None],
        durable: bool = False,
    ) -> None:
        """Unless `durable`, a power cut may undo the last few batches, each of them whole."""
        self._durable = durable
        self.database = database
        self._on_error = on_error
        self._interval = interval
        self._waiting: _Batch = {}
        self._thread = ThreadPoolExecutor(1, f"kodybot-{database.name}")
        self._worker: asyncio.Task[None] | None = None
        self._next_batch = 0.0

    def run(self, job: Job[A, R], argument: A) -> "asyncio.Future[R]":
        """The job's result, once it is committed."""
        future: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._add(job, argument, future)
        return future

    def submit(self, job: Job[A, Any], argument: A) -> None:
        """Queues a job without waiting for it. It runs even if the caller is being cancelled."""
        self._add(job, argument, None)

    async def drain(self) -> None:
        """Returns when no job is waiting."""
        while self._worker:
            await asyncio.shield(self._worker)

    async def close(self) -> None:
        self._interval = 0
        await self.drain()
        self._thread.shutdown()
        self.database.close()

    def _add(self, job: Job[A, Any], argument: A, future: "asyncio.Future[Any] | None") -> None:
        names = () if self.database.is_sqlite else names_of(job, argument)
        self._waiting.setdefault(job, []).append(_Call(argument, future, names))
        self._worker = self._worker or asyncio.create_task(self._work())

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._waiting:
                await asyncio.sleep(self._next_batch - loop.time())
                waiting, self._waiting = self._waiting, {}
                batch = {
                    job: live
                    for job, calls in waiting.items()
                    if (live := [c for c in calls if not (c.future and c.future.cancelled())])
                }
                await self._run(batch)
                self._next_batch = loop.time() + self._interval
        finally:
            self._worker = None

    async def _run(self, batch: _Batch) -> None:
        calls = [(job, call) for job, calls in batch.items() for call in calls]
        wanted: set[str] = set()
        for _, call in calls:
            if len(wanted) < _MOST_NAMES:
                wanted.update(call.names)
        transact = partial(self.database.transact, partial(_do, batch), self._durable, wanted)
        work = self._thread.submit(transact)
        try:
            done = self.database.is_sqlite and wait([work], _STAND_STILL).done
            results, put_off = work.result() if done else await asyncio.wrap_future(work)
        except Exception as error:
            if isinstance(error, StorageError):
                self._fail([call for _, call in calls], error)
            elif len(calls) == 1:
                self._refuse(calls[0][1], error)
            else:
                # What one page gave must not cost the others theirs.
                for job, call in calls:
                    await self._run({job: [call]})
        else:
            for (_, future, _), result in results:
                if future and not future.done():
                    future.set_result(result)
            if put_off:
                for job, later in self._waiting.items():
                    put_off.setdefault(job, []).extend(later)
                self._waiting = put_off

    def _refuse(self, call: _Call, error: Exception) -> None:
        if not (future := call.future):
            self._on_error(StorageError(f"A database job failed: {where_it_failed(error)}"))
        elif not future.done():
            future.set_exception(error)

    def _fail(self, calls: list[_Call], error: StorageError) -> None:
        self._on_error(error)
        for _, future, _ in calls:
            if future and not future.done():
                future.set_exception(error)


def _do(batch: _Batch, tx: Transaction) -> tuple[list[tuple[_Call, Any]], _Batch]:
    """The calls that were done, each with its result, and those that are put off."""
    done: list[tuple[_Call, Any]] = []
    put_off: _Batch = {}
    # Calls with the same name go together, whatever a job locks on the way.
    is_held = frozenset(tx.held).issuperset
    for job, calls in batch.items():
        if later := [call for call in calls if not is_held(call.names)]:
            put_off[job], calls = later, [call for call in calls if is_held(call.names)]
        if calls:
            results = job(tx, [call.argument for call in calls]) or [None] * len(calls)
            done += zip(calls, results, strict=True)
    return done, put_off
