"""Time and peak memory of todas_migration, for a small and a large catalogue."""

import argparse
import ssl
import tempfile
from pathlib import Path

import trustme

from benchmarks.measure import kodybot
from kodybot.demo.server import Site
from tests.support.woocommerce import KEYS, WooCommerce, product, variable, variation

_SIZES = ["S", "M", "L", "XL"]
_TEXT = "<p>Drejad mugg i stengods, med blå glasyr. Tål maskindisk.</p>" * 30


def catalogue(size: int) -> WooCommerce:
    """2 KB of text each. One in 200 is variable, as each of those costs a quarter of a second."""
    products, variations = [], {}
    for number in range(1, size + 1):
        record = product(number) if number % 200 else variable(number, Storlek=_SIZES)
        products.append(record | {"description": _TEXT})
        if record["type"] == "variable":
            variations[number] = [variation(n, {"Storlek": s}) for n, s in enumerate(_SIZES, 1)]
    return WooCommerce(products, variations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[2000, 20_000])
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    print(f"{'products':>9}{'requests':>10}{'CPU s':>8}{'wall s':>8}{'MB':>6}{'CSV MB':>8}")
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as name, Site({"*": catalogue(size)}, tls=tls) as site:
            home = Path(name)
            authority.cert_pem.write_to_path(home / "ca.pem")
            kodybot(["sites", "add", site.url, "--bot", "todas", "--status", "connected"], home)
            call = ["crawl", "todas_migration", "-a", f"url={site.url}"]
            cost = kodybot(call, home, SSL_CERT_FILE=str(home / "ca.pem"), **KEYS)
            written = sum(path.stat().st_size for path in home.rglob("products*.csv")) / 1e6
        print(
            f"{size:9}{len(site.seen):10}{cost.cpu:8.1f}{cost.wall:8.1f}"
            f"{cost.megabytes:6.0f}{written:8.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
