"""codai_crawler's memory and cost per page, with few and with very many addresses waiting."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.farm import farm
from benchmarks.measure import kodybot
from kodybot.codai import frontier
from kodybot.config import Config
from kodybot.storage.opening import open_state
from kodybot.web.urls import origin_of, site_of


def fill(home: str, seeds: list[str], pages: int, addresses: int) -> None:
    """The farm's own pages come first. The run ends before it gets to the others."""
    state = open_state(
        Config.load({**os.environ, "KODYBOT_HOME": home, "KODYBOT_DATABASE_URL": ""})
    )
    for seed in seeds:
        paths = [f"{number}.html" for number in range(pages)]
        paths += (f"archive/a-story-numbered-{n}" for n in range(addresses // len(seeds) - pages))
        with state.writing() as tx:
            frontier.add(tx, [(site_of(seed), [f"{origin_of(seed)}/{path}" for path in paths])])
    state.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--addresses", type=int, default=1_000_000)
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--pages", type=int, default=8, help="crawled per site")
    options = parser.parse_args()
    served, most = 2 * options.pages, options.sites * options.pages
    with (
        tempfile.TemporaryDirectory() as folder,
        farm(Path(folder), options.sites, served) as sites,
    ):
        print(f"{'addresses':>10}{'pages':>7}{'pages/CPU s':>13}{'MB':>6}")
        for addresses in (options.sites * served, options.addresses):
            with tempfile.TemporaryDirectory() as home:
                fill(home, sites.seeds, served, addresses)
                cost = kodybot(["crawl", "codai_crawler", "-a", f"max_pages={most}"], Path(home))
            pages, _ = sites.take_log()
            print(
                f"{addresses:10}{pages:7}{pages / cost.cpu:13.0f}{cost.megabytes:6.0f}", flush=True
            )


if __name__ == "__main__":
    main()
