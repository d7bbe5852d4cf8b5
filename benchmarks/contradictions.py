"""Precision and recall of the rules for contradictions, without a model.

The pairs were written and labelled by a language model. One text is a home page and the other a
policy. In a text, ¶ parts the paragraphs and # starts a heading. Never tune on "held out".
"""

import csv
from collections import Counter
from functools import cache
from html import escape
from pathlib import Path

from kodybot.parsing.document import Document
from kodybot.parsing.shop_page import ShopPage
from kodybot.todas.checks.statements import conflicts
from kodybot.todas.terms import Claim, claims_on

HOME, POLICY = "https://shop.example/", "https://shop.example/policies/terms-of-service"


@cache
def pairs() -> dict[str, list[dict[str, str]]]:
    parts: dict[str, list[dict[str, str]]] = {}
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            parts.setdefault(row["part"], []).append(row)
    return parts


def claims(text: str, url: str) -> list[Claim]:
    blocks = escape(text).split(" ¶ ")
    html = (f"<h2>{each[2:]}</h2>" if each[:2] == "# " else f"<p>{each}</p>" for each in blocks)
    return claims_on(ShopPage(url, Document("".join(html), url)))


def is_found(row: dict[str, str]) -> bool:
    return any(conflicts(claims(row["home"], HOME) + claims(row["policy"], POLICY)))


def scores(rows: list[dict[str, str]]) -> tuple[float, float]:
    counts = Counter((row["contradiction"] == "yes", is_found(row)) for row in rows)
    right = counts[True, True]
    return right / (right + counts[False, True]), right / (right + counts[True, False])


if __name__ == "__main__":
    for part, rows in pairs().items():
        precision, recall = scores(rows)
        true = sum(row["contradiction"] == "yes" for row in rows)
        print(
            f"{part}: {len(rows)} pairs, {true} true. Precision {precision:.3f}, recall {recall:.3f}"
        )
