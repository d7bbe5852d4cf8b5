"""A usual history: 50,000 ledger rows, 9,000 results and 2,000 indexed pages."""

import tempfile
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.farm import farm
from benchmarks.features.bench import Bench, repeat
from benchmarks.measure import served
from benchmarks.search_speed import fill
from kodybot.storage.opening import open_index, open_state
from kodybot.storage.tables.core import ledger, results

SITES, COPIES, PAGES = 100, 125, 2000


def grow(bench: Bench) -> None:
    """Repeats what one link check left, as earlier runs on other addresses, and fills the index."""
    with open_state(bench.config).writing() as tx:
        c, checked = ledger.c, tx.execute(select(func.max(results.c.id))).scalar()
        asked = tx.execute(select(func.max(c.id))).scalar()
        for copy in range(1, COPIES * bench.times):
            earlier = dict(
                run=c.run + f"-{copy}",
                at=c.at - copy * 3600,
                ended_at=c.ended_at - copy * 3600,
                url=func.replace(c.url, ".html", f"-{copy}.html"),
            )
            repeat(tx, ledger, c.id <= asked, earlier)
            if copy % 4 == 0:
                repeat(tx, results, results.c.id <= checked, dict(url=results.c.url + f"?{copy}"))
    fill(open_index(bench.config), 0, PAGES * bench.times, 450)


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as served_from, farm(Path(served_from), SITES, 3) as sites:
        urls = [seed.replace("/0.html", f"/{n}.html") for n in range(3) for seed in sites.seeds]
        bench.scrapy("crawl", "kody_link_check", "-a", f"url={' '.join(urls)}")
    grow(bench)
    for call in (
        "version",
        "audit",
        "explain URL --spider kody_link_check",
        "ledger URL",
        "report URL -o -",
        "results --site URL",
        "results --csv",
        "search WORDS",
        "prune",
        "block URL --bot kody",
        "block PAGE --bot codai",
        "notices add OTHER --kind removal",
        "notices close 1 --block",
        "notices forget 1",
    ):
        pages = dict(PAGE="https://site7.test/7", OTHER="https://site8.test/8")
        bench.command(call, URL=urls[0], WORDS="the baceba", **pages)
    with served(bench.settings) as (http, _):
        for path in ("/?q=the+baceba", "/search?query=the+baceba", "/notice", "/bots/codai"):
            bench.route(http, path)
        bench.tool(http, "search", [{"query": "the baceba"}] * 5)
    with open_state(bench.config).writing() as tx:
        tx.execute(ledger.update().where(ledger.c.id % 10 == 0).values(at=0))
        tx.execute(results.update().where(results.c.id % 10 == 0).values(stored_at=0))
    bench.costs["prune, a tenth of the rows"] = bench.scrapy("prune")
