"""Wall time on skewed lists, beside the least that politeness allows."""

import tempfile
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import kodybot
from kodybot.demo.server import Answer, Site

PAGE = "<title>A page</title><p>Some words.</p>"
SHORT = [(2, 0.0)] * 300
LISTS = {
    "long queue first": [(40, 0.0), *SHORT],
    "long queue last": [*SHORT, (40, 0.0)],
    "slow sites first": [*[(10, 3.0)] * 50, *SHORT],
}
"""Each site's number of pages, and the seconds that it takes to answer one."""


def main() -> None:
    print(f"{'':18}{'floor s':>9}{'wall s':>8}{'over':>7}  least gap")
    for name, shape in LISTS.items():
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            sites, urls = [], []
            for n, (pages, delay) in enumerate(shape):
                routes = {"/robots.txt": Answer(status=404), "*": Answer(PAGE, delay=delay)}
                sites.append(stack.enter_context(Site(routes, f"127.3.{n // 250}.{n % 250 + 1}")))
                urls += [f"{sites[-1].url}/{page}" for page in range(pages)]
            (file := Path(folder, "urls.txt")).write_text("\n".join(urls))
            cost = kodybot(["crawl", "kody_page", "-a", f"urls={file}"], Path(folder))
        assert sum(len(site.seen) - 1 for site in sites) == len(urls)
        floor = max(pages * (1 + delay) for pages, delay in shape)
        gap = min(b.at - a.at for site in sites for a, b in pairwise(site.seen))
        print(
            f"{name:18}{floor:9.1f}{cost.wall:8.1f}{cost.wall / floor - 1:7.1%}  {gap:.3f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
