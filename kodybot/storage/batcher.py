"""Runs a crawl's database work in a thread, many jobs to a transaction."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any, TypeVar

from kodybot.errors import StorageError, where_it_failed
from kodybot.storage.database import Database, Transaction

A = TypeVar("A")
R = TypeVar("R")
Job = Callable[[Transaction, list[A]], Sequence[R] | None]
"""Takes the arguments of every caller in the batch, and returns their results in order.

After a rollback it is called again, with the same arguments.
"""
_Call = tuple[Any, "asyncio.Future[Any] | None"]
_Batch = dict[Job[Any, Any], list[_Call]]

# A driver gives up the GIL at every row and must win it back from a busy event loop, which would
# hold the write lock many times longer. So the loop stands still for a quick batch, and goes on
# without it only when the database really makes it wait.
_STAND_STILL = 0.05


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

    async def close(self) -> None:
        self._interval = 0
        while self._worker:
            await self._worker
        self._thread.shutdown()
        self.database.close()

    def _add(self, job: Job[A, Any], argument: A, future: "asyncio.Future[Any] | None") -> None:
        self._waiting.setdefault(job, []).append((argument, future))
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
                    if (live := [call for call in calls if not (call[1] and call[1].cancelled())])
                }
                await self._run(batch)
                self._next_batch = loop.time() + self._interval
        finally:
            self._worker = None

    async def _run(self, batch: _Batch) -> None:
        calls = [(job, call) for job, calls in batch.items() for call in calls]
        work = self._thread.submit(self.database.transact, partial(_do, batch), self._durable)
        try:
            done = wait([work], _STAND_STILL).done
            results = work.result() if done else await asyncio.wrap_future(work)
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
            for (_, (_, future)), result in zip(calls, results, strict=True):
                if future and not future.done():
                    future.set_result(result)

    def _refuse(self, call: _Call, error: Exception) -> None:
        if not (future := call[1]):
            self._on_error(StorageError(f"A database job failed: {where_it_failed(error)}"))
        elif not future.done():
            future.set_exception(error)

    def _fail(self, calls: list[_Call], error: StorageError) -> None:
        self._on_error(error)
        for _, future in calls:
            if future and not future.done():
                future.set_exception(error)


def _do(batch: _Batch, transaction: Transaction) -> list[Any]:
    results: list[Any] = []
    for job, calls in batch.items():
        results += job(transaction, [call[0] for call in calls]) or [None] * len(calls)
    return results
