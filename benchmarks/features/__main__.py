"""Times each command, route and file format at a usual size and at ten times that.

A command's time includes the start, which `version` shows. Its growth is that of
its CPU time, which the bots' pace does not hide. A route's time is the median of five requests.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.features import agency, documents, history
from benchmarks.features.bench import Bench
from benchmarks.measure import Cost, database_url

PARTS = {"history": history, "agency": agency, "documents": documents}


def costs(run: Callable[[Bench], None], times: int, postgres: bool) -> dict[str, Cost]:
    with database_url(postgres) as url, tempfile.TemporaryDirectory() as home:
        run(bench := Bench(Path(home), url, times))
        return bench.costs


def row(usual: Cost, tenfold: Cost) -> str:
    if not usual.cpu:
        return f"{usual.wall:8.3f}{tenfold.wall:8.3f}{tenfold.wall / usual.wall:8.1f}"
    return (
        f"{usual.wall:8.2f}{tenfold.wall:8.2f}{tenfold.cpu / usual.cpu:8.1f}"
        f"{usual.cpu:8.2f}{tenfold.cpu:8.2f}{usual.megabytes:7.0f}{tenfold.megabytes:7.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    # The database has next to no part in reading a document.
    usual_parts = [name for name in PARTS if not (options.postgres and name == "documents")]
    for part in map(PARTS.get, options.only or usual_parts):
        usual, tenfold = (costs(part.run, times, options.postgres) for times in (1, 10))
        print(f"\n{part.__doc__.strip()}")
        print(
            f"{'':38}{'s':>8}{'tenfold':>8}{'growth':>8}{'CPU s':>8}{'×10':>8}{'MB':>7}{'×10':>7}"
        )
        for name in usual:
            print(f"{name:38}{row(usual[name], tenfold[name])}", flush=True)


if __name__ == "__main__":
    main()
