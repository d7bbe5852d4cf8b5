"""Serves the sample Shopify store on loopback until it is interrupted."""

import argparse
import threading
from contextlib import suppress

from kodybot.demo.server import Site
from kodybot.demo.shopify.faults import FAULTS, HARMLESS
from kodybot.demo.shopify.store import Store


def main() -> None:
    names = ", ".join((*FAULTS, *HARMLESS))
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Faults: {names}")
    parser.add_argument("faults", nargs="*")
    try:
        store = Store(*parser.parse_args().faults)
    except ValueError as error:
        parser.error(str(error))
    with Site(store.routes) as site, suppress(KeyboardInterrupt):
        print("export KODYBOT_ALLOW_NETWORKS=127.0.0.0/8")
        print(
            f"scrapy sites add {site.url} --bot todas --status connected --feed {site.url}/feed.xml"
        )
        print("scrapy crawl todas_night_watch", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
