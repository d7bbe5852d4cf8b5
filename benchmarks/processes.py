"""codai_crawler on PostgreSQL: two processes on one frontier, beside one."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.farm import farm
from benchmarks.measure import database_url, kodybot

SITES, PAGES = 500, 8


def main() -> None:
    with tempfile.TemporaryDirectory() as name, farm(folder := Path(name), SITES, PAGES) as sites:
        for processes in (1, 2):
            with database_url(postgres=True) as url, ThreadPoolExecutor() as pool:
                database = {"KODYBOT_DATABASE_URL": url}
                kodybot(["sites", "add", *sites.seeds, "--bot", "codai"], folder, **database)
                started = time.monotonic()
                runs = [
                    pool.submit(kodybot, ["crawl", "codai_crawler"], folder, **database)
                    for _ in range(processes)
                ]
                cpu = " + ".join(f"{run.result().cpu:.1f}" for run in runs)
                wall = time.monotonic() - started
            pages, gap = sites.take_log()
            print(
                f"{processes} of them: {pages} of {SITES * PAGES} pages in {wall:.1f} s, {cpu} CPU s, least gap {gap:.3f} s"
            )


if __name__ == "__main__":
    main()
