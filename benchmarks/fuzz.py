"""Spoiled input for each of our parsers, under a cap on memory and time.

A case is read, refused, or ended at the bounds on a page's cost. Anything else is a fault, and
`--only NAME --seed N --cases 1` runs it again.
"""

import argparse
import asyncio
import multiprocessing
import random
import resource
import signal
import time
import traceback
from collections import Counter

from kodybot.errors import TooCostly, Unread
from kodybot.utils import watchdog
from tests.support.mutations import PARSERS, case

CAP_BYTES, CAP_SECONDS = 1_000_000_000, 15
OUTCOMES = ("read", "refused", "ended", "fault")


async def run_case(name: str, seed: int, most: int) -> tuple[str, str]:
    chance = random.Random(seed)
    # Most cases are small, so that many are tried.
    data = case(name, chance, most if seed % 10 == 0 else 10_000)
    try:
        with watchdog.watched():
            watchdog.allow_for(len(data))
            PARSERS[name][0](data)
    except TooCostly as error:
        return "ended", f"{error.reason}, {place(error)}"
    except Unread:
        return "refused", ""
    except BaseException as error:
        return "fault", f"{type(error).__name__}, {place(error)}"
    return "read", ""


def place(error: BaseException) -> str:
    frames = traceback.extract_tb((error.__context__ or error).__traceback__)
    ours = [
        each
        for each in frames
        if "site-packages" not in each.filename and "/lib/" not in each.filename
    ]
    return " < ".join(f"{each.filename.rpartition('/')[2]}:{each.lineno}" for each in ours[:-4:-1])


def work(name: str, seeds: range, most: int, pipe) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))

    async def run_all() -> None:
        for seed in seeds:
            # Nothing handles this signal, so it also ends a loop in C.
            signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)
            started = time.process_time()
            outcome = await asyncio.create_task(run_case(name, seed, most))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            pipe.send((*outcome, time.process_time() - started, peak))

    asyncio.run(run_all())


def outcomes(name: str, seeds: range, most: int):
    """A case that kills its process is a fault, and the rest go on in another."""
    while seeds:
        reader, writer = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.get_context("fork").Process(
            target=work, args=(name, seeds, most, writer)
        )
        process.start()
        writer.close()
        while seeds and process.exitcode in (None, 0):
            try:
                yield seeds[0], *reader.recv()
            except EOFError:
                process.join()
                yield seeds[0], "fault", f"the process ended with {process.exitcode}", 0, 0
            seeds = seeds[1:]
        process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000, help="per parser")
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--bytes", type=int, default=300_000, help="of every tenth case")
    parser.add_argument("--only", choices=PARSERS, action="append")
    options = parser.parse_args()
    print(f"{'':14}{''.join(f'{each:>9}' for each in OUTCOMES)}{'most CPU s':>12}{'MB':>6}")
    faults, seeds = 0, range(options.seed, options.seed + options.cases)
    for name in options.only or PARSERS:
        found = list(outcomes(name, seeds, options.bytes))
        counts = Counter(outcome for _, outcome, *_ in found)
        seconds, peak = (max(each[column] for each in found) for column in (3, 4))
        print(
            f"{name:14}{''.join(f'{counts[each]:9}' for each in OUTCOMES)}{seconds:12.1f}{peak:6.0f}",
            flush=True,
        )
        notable = {
            (outcome, why): seed
            for seed, outcome, why, took, _ in found
            if outcome == "fault" or (why and took > 2)
        }
        for (outcome, why), seed in notable.items():
            print(f"    {outcome} at seed {seed}: {why}", flush=True)
        faults += counts["fault"]
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
