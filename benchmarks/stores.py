"""The night watch in 200 stores beside the night watch in one."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measure import Cost, kodybot
from kodybot.config import Config
from kodybot.demo.server import Answer, Seen, Site
from kodybot.demo.shopify import Store
from kodybot.operations import sites
from kodybot.storage.findings import history
from kodybot.storage.opening import open_state

# With these, a page is about 80 KB.
_SCRIPTS = "".join(f"<script>window.app{n} = {list(range(600))};</script>" for n in range(20))
_MENU = "".join(
    f'<li class="menu__item"><a class="link" href="/collections/dukning?page={n}"><span>Sida {n}</span></a></li>'
    for n in range(200)
)


class Shop(Site):
    """Lasts until the benchmark ends. Polling, 2,000 of them would take a processor."""

    poll = None


def padded(store: Store):
    def answer(seen: Seen) -> Answer | None:
        reply = store.answer(seen)
        if reply and isinstance(reply.body, str):
            reply.body = reply.body.replace("</footer>", f"<ul>{_MENU}</ul></footer>{_SCRIPTS}")
        return reply

    return answer


def watch(count: int, products: int, weekly: str) -> tuple[Cost, int]:
    with tempfile.TemporaryDirectory() as home:
        ips = (f"127.2.{n // 250}.{n % 250 + 1}" for n in range(count))
        shops = [Shop({"*": padded(Store(products=products))}, ip) for ip in ips]
        database = open_state(Config.load({"KODYBOT_HOME": home}))
        with database.writing() as tx:
            for shop in shops:
                details = {"status": "connected", "feeds": [f"{shop.url}/feed.xml"]}
                sites.add(tx, shop.url, "todas", None, details)
        arguments = [] if weekly == "due" else ["-a", f"weekly={weekly}"]
        cost = kodybot(["crawl", "todas_night_watch", *arguments], Path(home))
        with database.reading() as connection:
            if found := history(connection):
                raise SystemExit(f"A healthy store gave a finding: {found[0]}")
        if not all(shop.seen and any("/checkouts/" in s.path for s in shop.seen) for shop in shops):
            raise SystemExit("A store was not watched to the end.")
        return cost, sum(len(shop.seen) for shop in shops)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=int, default=200)
    parser.add_argument("--products", type=int, default=100, help="per store")
    parser.add_argument("--weekly", choices=("no", "due", "yes"), default="no")
    options = parser.parse_args()
    print(f"{'stores':>6}{'requests':>10}{'CPU s':>8}{'wall s':>8}{'CPU %':>7}{'MB':>6}")
    walls = []
    for count in (1, options.stores):
        cost, requests = watch(count, options.products, options.weekly)
        walls.append(cost.wall)
        print(
            f"{count:6}{requests:10}{cost.cpu:8.1f}{cost.wall:8.1f}{cost.cpu / cost.wall * 100:7.0f}"
            f"{cost.megabytes:6.0f}",
            flush=True,
        )
    print(f"{options.stores} stores take {walls[1] / walls[0]:.1f} times the wall time of one")


if __name__ == "__main__":
    main()
