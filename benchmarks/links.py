"""Wall time of kody_link_check on 3,000 links on 1,000 sites, beside lychee if it is on the PATH."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.farm import farm
from benchmarks.measure import kodybot, measure

SITES, LINKS = 1000, 3
PACED = "--host-concurrency 1 --host-request-interval 1s --max-concurrency 3000 --method head --no-progress"


def main() -> None:
    with tempfile.TemporaryDirectory() as name, farm(folder := Path(name), SITES, LINKS) as sites:
        urls = [seed.replace("/0.html", f"/{n}.html") for n in range(LINKS) for seed in sites.seeds]
        (file := folder / "links.txt").write_text("\n".join(urls))
        runs = {
            "kody_link_check": lambda: kodybot(
                ["crawl", "kody_link_check", "-a", f"urls={file}"], folder / "home"
            )
        }
        if lychee := shutil.which("lychee"):
            runs["lychee"] = lambda: measure([lychee, *PACED.split(), str(file)], folder)
        for who, run in runs.items():
            cost, asked = run(), sites.seconds_asked()
            links, gap = sites.take_log()
            print(
                f"{who:17}{links} links  {cost.wall:.1f} s, {asked:.1f} s from the first request to"
                f" the last  {cost.cpu:.1f} CPU s  {cost.megabytes:.0f} MB  least gap {gap:.3f} s"
            )


if __name__ == "__main__":
    main()
