"""Pages per CPU-second and peak memory: codai_crawler beside stock Scrapy and Crawlee."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.farm import Farm, farm
from benchmarks.measure import PEERS, SCRAPY, Cost, kodybot, measure


def ours(sites: Farm, seeds: Path, work: Path) -> Cost:
    arguments = ["crawl", "codai_crawler", "-a", f"urls={seeds}"]
    return kodybot(arguments, work, SSL_CERT_FILE=sites.authority)


def stock_scrapy(sites: Farm, seeds: Path, work: Path) -> Cost:
    spider = str(PEERS / "stock_scrapy.py")
    return measure(
        [SCRAPY, "runspider", spider, "-a", f"urls={seeds}", "-O", "out.jsonl", "--nolog"], work
    )


def crawlee(sites: Farm, seeds: Path, work: Path) -> Cost:
    return measure(
        [sys.executable, str(PEERS / "crawlee_parsel.py"), str(seeds), "out.jsonl"], work
    )


CRAWLERS = {"codai_crawler": ours, "Scrapy": stock_scrapy, "Crawlee": crawlee}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--pages", type=int, default=12, help="per site")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--https", action="store_true")
    parser.add_argument("--saved", type=Path, metavar="FOLDER", help="real pages, as *.html.gz")
    parser.add_argument("--only", choices=CRAWLERS)
    options = parser.parse_args()

    rates: dict[str, list[float]] = {name: [] for name in CRAWLERS if options.only in (None, name)}
    with (
        tempfile.TemporaryDirectory() as folder,
        farm(Path(folder), options.sites, options.pages, options.https, options.saved) as sites,
    ):
        seeds = Path(folder, "seeds.txt")
        seeds.write_text("\n".join(sites.seeds))
        print(
            f"{'':14}{'pages':>7}{'CPU s':>8}{'wall s':>8}{'pages/CPU s':>13}{'MB':>6}  least gap"
        )
        for name in [*rates] * options.rounds:
            with tempfile.TemporaryDirectory() as work:
                cost = CRAWLERS[name](sites, seeds, Path(work))
            pages, gap = sites.take_log()
            rates[name].append(pages / cost.cpu)
            print(
                f"{name:14}{pages:7}{cost.cpu:8.1f}{cost.wall:8.1f}{pages / cost.cpu:13.0f}"
                f"{cost.megabytes:6.0f}  {gap:.3f} s",
                flush=True,
            )
    first, *others = rates
    for name in others:
        print(f"{first} does {median(rates[first]) / median(rates[name]):.1f} times {name}")


if __name__ == "__main__":
    main()
