"""CPU time and memory of rendering, browser included: todas_render beside stock scrapy-playwright."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean

import psutil

from benchmarks.farm import farm
from benchmarks.measure import PEERS, ROOT, SCRAPY

SHELL = """<!doctype html><title>Shop</title><link rel="stylesheet" href="/style.css">
<img src="/logo.png"><main></main><script src="/app.js"></script>"""
APP = """fetch("/products.txt").then(answer => answer.json()).then(products => {
  document.querySelector("main").innerHTML = products.map(p => `<h2>${p.name}</h2><p>${p.price} kr</p>`).join("");
});"""


def watch(command: list[str], folder: Path, **environment: str) -> tuple[float, list[float]]:
    """CPU seconds of the whole process tree, and its memory in MB, sampled as it runs.

    Chromium's processes are not all waited for, so the kernel's total would miss them.
    """
    process = subprocess.Popen(command, cwd=folder, env=os.environ | environment)
    root, seconds, memory = psutil.Process(process.pid), {}, []
    while process.poll() is None:
        resident = 0
        with suppress(psutil.Error):
            for each in (root, *root.children(recursive=True)):
                with suppress(psutil.Error):
                    seconds[each.pid] = sum(each.cpu_times()[:2])
                    resident += each.memory_info().rss
        memory.append(resident / 1e6)
        time.sleep(0.1)
    return sum(seconds.values()), memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as name, farm(folder := Path(name), pages, 1) as sites:
        products = [{"name": f"Mug {n}", "price": 100 + n} for n in range(200)]
        files = {
            "0.html": SHELL,
            "app.js": APP,
            "style.css": "h2{color:#333}",
            "products.txt": json.dumps(products),
        }
        for file, content in files.items():
            (folder / "pages" / file).write_text(content)
        (folder / "pages/0.html.gz").unlink()
        (folder / "seeds.txt").write_text("\n".join(sites.seeds))
        common = ["-a", f"urls={folder / 'seeds.txt'}", "-O", str(folder / "out.jsonl"), "--nolog"]
        ours = {"KODYBOT_HOME": str(folder / "home"), "KODYBOT_ALLOW_NETWORKS": "127.0.0.0/8"}
        totals = []
        for who, command, cwd in (
            ("todas_render", ["crawl", "todas_render"], ROOT),
            ("scrapy-playwright", ["runspider", str(PEERS / "stock_playwright.py")], folder),
        ):
            cpu, memory = watch([SCRAPY, *command, *common], cwd, **ours)
            done = (folder / "out.jsonl").read_text().count("Mug 199")
            quarter = len(memory) // 4
            early, late = mean(memory[quarter : 2 * quarter]), mean(memory[3 * quarter : -10])
            print(
                f"{who:18}{done} pages  {cpu:.1f} CPU s  {early:.0f} MB in the second quarter, {late:.0f} in the last"
            )
            totals.append(cpu)
    print(f"todas_render takes {totals[0] / totals[1]:.2f} times the CPU time")


if __name__ == "__main__":
    main()
