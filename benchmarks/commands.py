"""Wall time of the commands and server routes, on a small and a large database."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from sqlalchemy import select

from benchmarks.farm import farm
from benchmarks.measure import database_url, kodybot, served
from benchmarks.search_speed import fill
from kodybot.config import Config
from kodybot.storage.opening import open_index, open_state
from kodybot.storage.tables.core import ledger, results

SITES, COPIES, PAGES = 100, 1250, 20_000


def grow(config: Config) -> None:
    """Repeats what one link check left, as earlier runs on other addresses, and fills the index."""
    with open_state(config).writing() as tx:
        queries = (select(*table.c[1:]).order_by(table.c.id) for table in (ledger, results))
        requests, answers = ([dict(row) for row in tx.execute(q).mappings()] for q in queries)
        for copy in range(1, COPIES):
            earlier = [
                row
                | {"run": str(copy)}
                | {name: row[name] - copy * 3600 for name in ("at", "ended_at")}
                | {"url": row["url"].replace(".html", f"-{copy}.html")}
                for row in requests
            ]
            tx.execute_many(ledger.insert(), earlier)
            if copy % 4 == 0:
                others = [row | {"url": f"{row['url']}?{copy}"} for row in answers]
                tx.execute_many(results.insert(), others)
    fill(open_index(config), 0, PAGES, 450)


def time_commands(home: Path, url: str, settings: dict[str, str]) -> dict[str, float]:
    calls = {
        "audit": ["audit"],
        "explain": ["explain", url, "--spider", "kody_link_check"],
        "findings": ["findings"],
        "ledger": ["ledger", url],
        "prune": ["prune"],
        "report": ["report", "-o", "-"],
        "report SITE": ["report", url, "-o", "-"],
        "results": ["results", "--site", url, "--json"],
        "search": ["search", "the baceba"],
        "status": ["status"],
        "block": ["block", url, "--bot", "kody"],
    }
    return {name: kodybot(call, home, **settings).wall for name, call in calls.items()}


def time_routes(seeds: list[str], settings: dict[str, str]) -> dict[str, float]:
    """Each fetch goes to another site, so none waits for its turn."""
    routes = {
        "/notice": ["/notice"] * 9,
        "/bots/codai": ["/bots/codai"] * 9,
        "/?q=": ["/?q=the+baceba"] * 9,
        "/search": ["/search?query=the+baceba&max_age=86400"] * 9,
        "/fetch": [f"/fetch?url={seed}" for seed in seeds[:9]],
    }
    with served(settings) as (http, _):
        return {
            name: median(time_route(http, path) for path in paths) for name, paths in routes.items()
        }


def time_route(http: httpx.Client, path: str) -> float:
    started = time.monotonic()
    http.get(path).raise_for_status()
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    with (
        database_url(parser.parse_args().postgres) as url,
        tempfile.TemporaryDirectory() as name,
        tempfile.TemporaryDirectory() as served_from,
        farm(Path(served_from), SITES, 3) as sites,
    ):
        home, settings = Path(name), {"KODYBOT_DATABASE_URL": url}
        urls = [seed.replace("/0.html", f"/{n}.html") for n in range(3) for seed in sites.seeds]
        kodybot(["crawl", "kody_link_check", "-a", f"url={' '.join(urls)}"], home, **settings)
        at_home = settings | {"KODYBOT_HOME": name}
        small = time_commands(home, urls[0], settings) | time_routes(sites.seeds, at_home)
        grow(Config.load(at_home))
        large = time_commands(home, urls[1], settings) | time_routes(sites.seeds, at_home)
    print(f"{'seconds':14}{'small':>8}{'large':>8}")
    for what in small:
        print(f"{what:14}{small[what]:8.3f}{large[what]:8.3f}")


if __name__ == "__main__":
    main()
