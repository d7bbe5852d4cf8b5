"""The start of a run: a scheduled job runs once at a time, and every run is recorded."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from kodybot.downloader.runtime import Runtime
from kodybot.storage import locks, runs

job_started = object()
"""A signal: the run has its turn, and may touch its exports."""


@asynccontextmanager
async def job(runtime: Runtime, task: str, scheduled: bool, alone: bool) -> AsyncIterator[bool]:
    """Yields whether the run may start. The command that started it records how it ended."""
    state = runtime.state
    async with AsyncExitStack() as stack:
        lock = locks.locked(state, f"job {task}", give_way=True)
        may_start = not alone or await stack.enter_async_context(lock)
        runtime.gave_way = not may_start
        if may_start and runtime.records_run:
            heartbeat = locks.LockRequest(runs.heartbeat_of(runtime.run_id), runtime.run_id)
            state.submit(locks.take, heartbeat)
            state.submit(runs.begin, runs.Start(runtime.run_id, task, scheduled, runtime.job_id))
            stack.callback(asyncio.create_task(locks.keep(state, heartbeat)).cancel)
        yield may_start


def is_a_stop(error: BaseException) -> bool:
    """As opposed to a fault that is no `Exception`, such as a Rust library's panic."""
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return bool(task and task.cancelling())
    return isinstance(error, KeyboardInterrupt | GeneratorExit)
