"""codai_crawler on PostgreSQL: what distance costs, and what a second process gains."""

import argparse
import os
import secrets
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import psycopg

from benchmarks.delay import delayed
from benchmarks.farm import Farm, farm
from benchmarks.measure import kodybot
from tests.support.postgres import Server, postgres_server

DELAY = 0.005
# Sites, and pages on each.
JOBS = {"pace": (120, 10), "cpu": (1200, 7)}


class Crawl(NamedTuple):
    wall: float
    pages: int
    cpu: float
    database_cpu: float
    trips: int | None


def database_cpu(server: Server) -> float:
    """That of all its processes, the ended ones included."""
    first, ticks = server.pid(), 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = file.read_text().rpartition(")")[2].split()
            if first in (int(file.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def crawl(server: Server, sites: Farm, processes: int, delay: float) -> Crawl:
    name, (host, _, port) = f"crawl_{secrets.token_hex(4)}", server.rpartition(":")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    add = ["sites", "add", *sites.seeds, "--bot", "codai"]
    kodybot(add, sites.folder, KODYBOT_DATABASE_URL=f"{server}/{name}")
    proxy = delayed(int(port), delay) if delay else nullcontext((port, None))
    with proxy as (port, trips), ThreadPoolExecutor() as pool:
        database = {"KODYBOT_DATABASE_URL": f"{host}:{port}/{name}"}
        before, started = database_cpu(server), time.monotonic()
        runs = [
            pool.submit(kodybot, ["crawl", "codai_crawler"], sites.folder, **database)
            for _ in range(processes)
        ]
        cpu = sum(run.result().cpu for run in runs)
        wall = time.monotonic() - started
    time.sleep(0.2)
    pages, gap = sites.take_log()
    done = Crawl(wall, pages, cpu, database_cpu(server) - before, trips and trips.value)
    print(
        f"  {processes} at {delay * 1000:g} ms: {pages} pages in {wall:.1f} s, least gap {gap:.3f} s."
        f" A page: {cpu / pages * 1000:.2f} ms of their CPU,"
        f" {done.database_cpu / pages * 1000:.2f} ms of the database's"
        + (f", {done.trips / pages:.2f} round trips" if done.trips else ""),
        flush=True,
    )
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=JOBS)
    parser.add_argument("--saved", type=Path, metavar="FOLDER", help="real pages, as *.html.gz")
    options = parser.parse_args()
    with postgres_server() as server:
        for limit in [options.only] if options.only else JOBS:
            print(f"Limited by {limit}: {JOBS[limit][0]} sites of {JOBS[limit][1]} pages")
            with (
                tempfile.TemporaryDirectory() as name,
                farm(Path(name), *JOBS[limit], saved=options.saved) as sites,
            ):
                near, far, two = (
                    crawl(server, sites, *each) for each in ((1, 0), (1, DELAY), (2, 0))
                )
            print(
                f"  The delay takes {far.wall / near.wall:.2f} times as long,"
                f" two processes {two.wall / near.wall:.2f} times."
            )


if __name__ == "__main__":
    main()
