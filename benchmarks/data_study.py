"""Time and peak memory of todas_data_study over thousands of stores."""

import argparse
import gzip
import json
import resource
import tempfile
from pathlib import Path

from benchmarks.farm import farm
from benchmarks.measure import kodybot

_HEAD = (
    '<script src="/cdn/shop/t/1/theme.js"></script>'
    '<script type="application/ld+json">{"@type":"Product","name":"Mugg"}</script></head>'
)
_LINKS = '<a href="/products/mugg.html">Mugg</a><a href="/policies/retur.html">Retur</a></footer>'


def open_stores(pages: Path) -> None:
    """Every indicator is there, so each store gets seven requests, three for 80 KB pages."""
    html = (pages / "0.html").read_text().replace("</head>", _HEAD).replace("</footer>", _LINKS)
    entries = "".join(f"<url><loc>/products/{n}</loc></url>" for n in range(50))
    files = {
        **dict.fromkeys(("0.html", "products/mugg.html", "policies/retur.html"), html),
        "llms.txt": "# Butiken",
        ".well-known/ucp": '{"ucp": {"version": "2026-08-25"}}',
        "sitemap.xml": f"<urlset>{entries}</urlset>",
    }
    for name, text in files.items():
        (pages / name).parent.mkdir(exist_ok=True)
        (pages / name).write_text(text)
        (pages / f"{name}.gz").write_bytes(gzip.compress(text.encode()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=int, default=5000)
    stores = parser.parse_args().stores
    # nginx listens on a socket for each store.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as name, farm(folder := Path(name), stores, 1) as sites:
        open_stores(folder / "pages")
        (folder / "stores.txt").write_text("\n".join(sites.seeds))
        call = ["crawl", "todas_data_study", "-a", f"urls={folder / 'stores.txt'}"]
        cost = kodybot([*call, "-O", str(folder / "out.jsonl")], folder / "home")
        _, gap = sites.take_log()
        items = map(json.loads, (folder / "out.jsonl").read_text().splitlines())
        answered = min(item["yes"] for item in items if item["kind"] == "total")
    print(
        f"{stores} stores, {answered} with every answer: {cost.cpu:.0f} CPU s, {cost.wall:.0f} s, "
        f"{cost.megabytes:.0f} MB, least gap {gap:.3f} s"
    )


if __name__ == "__main__":
    main()
