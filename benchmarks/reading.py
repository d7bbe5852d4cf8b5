"""Scores readable text and main prices on labelled pages.

The folder holds score.py and the sets articles, wcxb and products: each a truth.json and one
ID.html.gz a page. No address in them is requested.
"""

import argparse
import gzip
import json
import runpy
import time
from pathlib import Path

from kodybot.errors import Unread
from kodybot.reading.document import Document
from kodybot.reading.prices import prices
from kodybot.reading.text import take_readable_text


def main_price(page: Document) -> str | None:
    return next((price.amount for price in prices(page)), None)


SETS = {
    "articles": (take_readable_text, "text", "text_f1"),
    "wcxb": (take_readable_text, "text", "word_f1"),
    "products": (main_price, "price", "price_f1"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    scorers = runpy.run_path(str(folder / "score.py"))
    for name, (read, label, scorer) in SETS.items():
        truth, found, seconds = json.loads((folder / name / "truth.json").read_text()), {}, 0.0
        for key, labels in truth.items():
            html = gzip.decompress((folder / name / f"{key}.html.gz").read_bytes()).decode()
            started = time.process_time()
            try:
                found[key] = read(Document(html, labels["url"] or "https://unknown.test/"))
            except Unread as error:
                print(f"{name} {key}: {error.reason}")
            seconds += time.process_time() - started
        score = scorers[scorer]({key: labels[label] for key, labels in truth.items()}, found)
        print(f"{name:10}F1 {score:.3f}  {seconds / len(truth) * 1000:.1f} CPU ms a page")


if __name__ == "__main__":
    main()
