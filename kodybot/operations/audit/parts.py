"""Cuts an audit into parts of a bounded size, and runs those of a large one on all cores."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any

from sqlalchemy import Connection, func, select

from kodybot.config import Config
from kodybot.operations.audit import Breach
from kodybot.operations.audit.requests import audit_ledger
from kodybot.operations.audit.rows import Sites
from kodybot.operations.audit.stored import audit_index, audit_pauses, audit_results
from kodybot.operations.pruning import LEDGER_KEPT
from kodybot.storage.blocks import Blocklist
from kodybot.storage.database import Database
from kodybot.storage.opening import open_index, open_state
from kodybot.storage.tables.core import ledger, results
from kodybot.tasks.loader import all_tasks

REQUESTS_A_PART, RESULTS_A_PART = 50_000, 25_000
# Each part of the ledger reads most of its pages, so few parts are quicker, and take more memory.
_LARGEST_PART = 250_000
_WORKERS = min(os.cpu_count() or 1, 8)
# What the smallest audit has.
_PARTS_AT_LEAST = 4

_parts: list[Callable[[], list[Breach]]] = []
"""Forked workers find their work here, as tasks and policies cannot be pickled."""


def audit(config: Config) -> tuple[int, Iterator[Breach]]:
    """The number of requests in the ledger, and the breaches."""
    tasks = all_tasks()
    with closing(open_state(config)) as state, state.reading() as connection:
        since = state.now() - LEDGER_KEPT.total_seconds()
        by_site = select(ledger.c.site, func.count()).group_by(ledger.c.site)
        sizes = connection.execute(by_site.order_by(ledger.c.site)).all()
        stretches = list(_stretches(connection))
    blocks = Blocklist(state)
    checks: list[Callable[[Connection], Iterable[Breach]]] = [
        *(
            partial(audit_ledger, tasks=tasks, blocks=blocks, complete_since=since, sites=sites)
            for sites in _neighbours(sizes)
        ),
        *(partial(audit_results, tasks=tasks, blocks=blocks, ids=ids) for ids in stretches),
        audit_pauses,
    ]
    with closing(open_index(config)) as index:
        parts = [partial(_run, state, check) for check in checks]
        parts.append(partial(_run, index, partial(audit_index, blocks=blocks)))
    return sum(size for _, size in sizes), chain.from_iterable(_all(parts))


def _neighbours(sizes: Sequence[Any]) -> Iterator[Sites]:
    """The sites of each part. A site's requests stay together."""
    whole = sum(size for _, size in sizes)
    enough = min(max(whole / _WORKERS, REQUESTS_A_PART), _LARGEST_PART)
    first, total = None, 0
    for site, size in sizes:
        first, total = site if first is None else first, total + size
        if total >= enough or site == sizes[-1][0]:
            yield Sites(first, site, total > whole / 5)
            first, total = None, 0


def _stretches(connection: Connection) -> Iterator[tuple[int, int]]:
    """The first and the last id of each part of the results."""
    following = select(func.min(results.c.id))
    last = 0
    while first := connection.scalar(following.where(results.c.id > last)):
        yield first, (last := first + RESULTS_A_PART - 1)


def _run(database: Database, check: Callable[[Connection], Iterable[Breach]]) -> list[Breach]:
    with database.reading() as connection:
        return list(check(connection))


def _all(parts: Sequence[Callable[[], list[Breach]]]) -> Iterator[list[Breach]]:
    """No connection may be open, as the workers would share it."""
    workers = min(_WORKERS, len(parts) - _PARTS_AT_LEAST + 1)
    if workers < 2:
        yield from (part() for part in parts)
        return
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, fork, _start_worker, (parts,)) as pool:
        yield from pool.map(_run_part, range(len(parts)))


def _start_worker(parts: Sequence[Callable[[], list[Breach]]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The collector would go through all that a part remembers, again and again.
    gc.disable()
    gc.freeze()
    _parts.extend(parts)


def _run_part(number: int) -> list[Breach]:
    gc.collect()
    return _parts[number]()
