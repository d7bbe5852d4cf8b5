"""Scores readable text and main prices on labelled pages, beside trafilatura.

The folder holds score.py and the sets articles, wcxb and products: each a truth.json and one
ID.html.gz a page. No address in them is requested, and no reader is told a page's address.

A hash of the id splits each set in two. Rules are made from the errors in the tuning half only,
so the held-out half shows what to expect of other pages. CPU time includes parsing.
"""

import argparse
import gzip
import hashlib
import json
import runpy
import time
from collections.abc import Callable
from pathlib import Path

import trafilatura

from kodybot.errors import Unread
from kodybot.kody.prices import prices
from kodybot.parsing.document import Document
from kodybot.parsing.text import take_readable_text

URL = "https://unknown.test/"
Reader = Callable[[str], str | None]


def main_price(html: str) -> str | None:
    return next((price.amount for price in prices(Document(html, URL))), None)


TEXT_READERS: dict[str, Reader] = {
    "kodybot": lambda html: take_readable_text(Document(html, URL)),
    "trafilatura": lambda html: trafilatura.extract(html, include_comments=False),
}
SETS = {
    "articles": (TEXT_READERS, "text", "text_f1"),
    "wcxb": (TEXT_READERS, "text", "word_f1"),
    "products": ({"kodybot": main_price}, "price", "price_f1"),
}


def halves(truth: dict) -> list[dict]:
    """The tuning half and the held-out half."""
    side = {key: hashlib.sha256(key.encode()).digest()[0] % 2 for key in truth}
    return [{key: truth[key] for key in truth if side[key] == half} for half in (0, 1)]


def read_all(read: Reader, folder: Path, keys: list[str]) -> tuple[dict, float]:
    """Each page's answer, and the CPU milliseconds a page."""
    found, seconds = {}, 0.0
    for key in keys:
        html = gzip.decompress((folder / f"{key}.html.gz").read_bytes()).decode()
        started = time.process_time()
        try:
            found[key] = read(html)
        except Unread as error:
            print(f"{folder.name} {key}: {error.reason}")
        seconds += time.process_time() - started
    return found, seconds / len(keys) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--alone", action="store_true", help="leave trafilatura out")
    arguments = parser.parse_args()
    scorers = runpy.run_path(str(arguments.folder / "score.py"))
    print(f"{'set':10}{'reader':13}{'F1 tuning':>11}{'held out':>11}{'all':>11}  CPU ms a page")
    for name, (readers, label, scorer) in SETS.items():
        folder = arguments.folder / name
        labelled = json.loads((folder / "truth.json").read_text())
        truth = {key: labels[label] for key, labels in labelled.items()}
        for reader in ["kodybot"] if arguments.alone else readers:
            found, cost = read_all(readers[reader], folder, list(truth))
            scores = (scorers[scorer](part, found) for part in (*halves(truth), truth))
            print(f"{name:10}{reader:13}{''.join(f'{f1:11.3f}' for f1 in scores)}{cost:15.1f}")


if __name__ == "__main__":
    main()
