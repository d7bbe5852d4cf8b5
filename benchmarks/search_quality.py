"""Ranking and quotes on questions with known answers, such as XQuAD's.

The folder holds truth.json, from each id to {"questions": [{"question", "answer"}]}, and one
ID.html.gz a page. The pages are read and indexed as the crawler would. Nothing is requested.
"""

import argparse
import gzip
import json
import os
import tempfile
import unicodedata
from math import log2
from pathlib import Path
from statistics import mean

from kodybot.codai import index
from kodybot.codai.article import take_indexed_page
from kodybot.codai.query import Search
from kodybot.codai.ranking import find
from kodybot.config import Config
from kodybot.parsing.document import Document
from kodybot.storage.opening import open_index
from kodybot.web.directives import Directives


def without_diacritics(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--database", default="", help="an empty one; by default a new SQLite file")
    options = parser.parse_args()
    truth = json.loads((options.folder / "truth.json").read_text())
    with tempfile.TemporaryDirectory() as home:
        settings = {"KODYBOT_HOME": home, "KODYBOT_DATABASE_URL": options.database}
        database = open_index(Config.load({**os.environ, **settings}))
        for key in truth:
            html = gzip.decompress((options.folder / f"{key}.html.gz").read_bytes()).decode()
            url = f"https://pages.test/{key}"
            with database.writing() as tx:
                index.put(
                    tx,
                    [index.analyse(take_indexed_page(Document(html, url), url, 200, Directives()))],
                )
        for name, period in (("as written", str), ("without diacritics", without_diacritics)):
            gains, answered = [], []
            for key, labels in truth.items():
                for asked in labels["questions"]:
                    hits = find(database, Search(query=period(asked["question"])))
                    ranked = enumerate((hit.result for hit in hits), 1)
                    own = [(rank, each) for rank, each in ranked if each.url.endswith(f"/{key}")]
                    gains.append(sum(1 / log2(rank + 1) for rank, _ in own))
                    answered.append(any(asked["answer"] in each.quote for _, each in own))
            print(
                f"{name:20}{len(gains)} questions  nDCG@10 {mean(gains):.3f}"
                f"  quote holds the answer {mean(answered):.1%}"
            )


if __name__ == "__main__":
    main()
