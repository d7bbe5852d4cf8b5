"""CPU time of a one-address run and of the short commands, beside stock Scrapy's one address."""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.farm import farm
from benchmarks.measure import PEERS, SCRAPY, kodybot, measure

ROUNDS = 5
TASKS = {
    "kody_page": ["-a", "images=0"],
    "kody_link_check": [],
    "codai_crawler": ["-a", "max_pages=1"],
    "todas_ranking_pages": [],
}


def main() -> None:
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as name, farm(folder := Path(name), 1, 1) as sites:
        [url] = sites.seeds
        (folder / "seeds.txt").write_text(url)
        stock = [SCRAPY, "runspider", str(PEERS / "stock_scrapy.py"), "-a", "urls=seeds.txt"]
        for number in range(ROUNDS):
            seconds["stock Scrapy"].append(
                measure([*stock, "-a", "follow=0", "--nolog"], folder).cpu
            )
            for task, options in TASKS.items():
                # An empty data folder, so that making the database and the key counts.
                arguments = ["crawl", task, "-a", f"url={url}", *options]
                seconds[task].append(kodybot(arguments, folder / f"{task}-{number}").cpu)
            for command in (["search", "the"], ["ledger", url], ["list"]):
                seconds[command[0]].append(kodybot(command, folder / "codai_crawler-0").cpu)
    for what, times in seconds.items():
        ratio = median(times) / median(seconds["stock Scrapy"])
        print(f"{what:22}{median(times):5.2f} CPU s  {ratio:.2f} times stock")


if __name__ == "__main__":
    main()
