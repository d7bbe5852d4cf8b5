"""Migrates a real WooCommerce under several set-ups, and compares with what a visitor gets.

It takes the folders of an unpacked WordPress and of the released plugin, and needs PHP and MariaDB
(`tools/need php`, `tools/need mariadb`). The store runs on loopback and calls nobody. A few lines
of our own stand in for third parties' plugins that hide products and text.
"""

import argparse
from pathlib import Path

from benchmarks.measure import kodybot
from benchmarks.woocommerce.catalogue import catalogue
from benchmarks.woocommerce.compare import Comparison
from benchmarks.woocommerce.server import Store, real_store
from benchmarks.woocommerce.setups import SETUPS
from tests.support.woocommerce import KEYS

_KINDS = ("prices", "variants", "collections", "addresses", "texts", "hidden", "listed")


def migrate_and_compare(store: Store, name: str) -> int:
    store.run("configure.php", SETUPS[name])
    home = store.folder / name
    kodybot(["sites", "add", store.url, "--bot", "todas", "--status", "connected"], home)
    call = ["crawl", "todas_migration", "-a", f"url={store.url}", "-a", f"out={home}"]
    call += ["-O", f"{home}/items.jsonl", "-L", "ERROR"]
    cost = kodybot(call, home, SSL_CERT_FILE=str(store.authority), **KEYS)
    comparison = Comparison(store, home, SETUPS[name]["options"])
    comparison.run()
    counts = "".join(f"{comparison.compared[kind]:12}" for kind in _KINDS)
    print(f"{name:14}{counts}{len(comparison.wrong):8}{cost.cpu:8.1f}", flush=True)
    if cents := comparison.compared["cart a cent off"]:
        print(f"  For {cents} prices the cart is a cent off the page, and the file has the page's.")
    for line in comparison.wrong[:20]:
        print(f"  {line}")
    return len(comparison.wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordpress", type=Path, help="the folder with wp-load.php")
    parser.add_argument("woocommerce", type=Path, help="the folder with woocommerce.php")
    parser.add_argument("--only", nargs="+", choices=SETUPS, default=list(SETUPS))
    parser.add_argument("--products", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for needed in (args.wordpress / "wp-load.php", args.woocommerce / "woocommerce.php"):
        if not needed.is_file():
            parser.error(f"{needed} is missing")
    with real_store(args.wordpress, args.woocommerce) as store:
        store.run("fill.php", catalogue(store.url, args.seed, args.products))
        print(f"{'':14}{''.join(f'{kind:>12}' for kind in _KINDS)}{'wrong':>8}{'CPU s':>8}")
        wrong = sum(migrate_and_compare(store, name) for name in args.only)
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
