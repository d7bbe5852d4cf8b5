"""Serves the sample Shopify store on loopback until it is interrupted."""

import argparse
import threading
import time
from contextlib import suppress

from kodybot.demo.server import Site
from kodybot.demo.shopify.faults import EVERY_NAME
from kodybot.demo.shopify.store import Store
from kodybot.demo.shopify.themes import THEMES


def main() -> None:
    names = ", ".join(EVERY_NAME)
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Faults: {names}")
    parser.add_argument("faults", nargs="*")
    parser.add_argument("--theme", choices=THEMES, default="modern")
    parser.add_argument("--products", type=int, default=3)
    parser.add_argument("--later", action="store_true", help="stay healthy for the first night")
    options = parser.parse_args()
    try:
        store = Store(*options.faults, products=options.products, theme=options.theme)
    except ValueError as error:
        parser.error(str(error))
    if options.later:
        store.faults = set()
    with Site(store.routes) as site, suppress(KeyboardInterrupt):
        print("export KODYBOT_ALLOW_NETWORKS=127.0.0.0/8")
        print(
            f"scrapy sites add {site.url} --bot todas --status connected --feed {site.url}/feed.xml"
        )
        print("scrapy crawl todas_night_watch", flush=True)
        while options.later and not any("/checkouts/" in s.path and s.status for s in site.seen):
            time.sleep(0.1)
        store.faults = set(options.faults)
        threading.Event().wait()


if __name__ == "__main__":
    main()
