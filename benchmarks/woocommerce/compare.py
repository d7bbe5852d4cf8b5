"""Holds a migration's files against what the store shows a visitor."""

import csv
import json
import re
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from benchmarks.woocommerce import visit
from benchmarks.woocommerce.catalogue import HIDDEN
from benchmarks.woocommerce.server import Store

Row = dict[str, str]

_SHORTCODE = re.compile(r"\[/?(?:vc|et)_[^\]]*\]")


class Comparison:
    def __init__(self, store: Store, folder: Path, options: dict[str, Any]) -> None:
        self.compared: Counter[str] = Counter()
        self.wrong: list[str] = []
        self._store, self._folder, self._options = store, folder, options
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in self._sheet("products"):
            self._rows[row["URL handle"]].append(row)
        self._listed: dict[str, set[str]] = defaultdict(set)
        for row in self._sheet("left-out"):
            if row["Severity"] != "info":
                self._listed[row["Address"]].add(row["Check"])
        items = map(json.loads, (folder / "items.jsonl").read_text("utf-8").splitlines())
        self._handles = {(i["kind"], i["id"]): i["handle"] for i in items if "handle" in i}
        self._redirects = {r["Redirect from"]: r["Redirect to"] for r in self._sheet("redirects")}
        self._published: dict[int, Row] = {}

    def run(self) -> None:
        addresses = self._store.run("addresses.php")
        pairs = []
        for id_, url in addresses["products"].items():
            pairs += self._product(int(id_), url)
        with_tax = self._options["woocommerce_tax_display_cart"] == "incl"
        visit.pay(self._store, [offer for *_, offer in pairs if offer.in_stock], with_tax)
        shown_as_paid = with_tax == (self._options["woocommerce_tax_display_shop"] == "incl")
        for url, row, offer in pairs:
            if offer.paid is not None or shown_as_paid:
                self._price(url, row, offer, shown_as_paid)
        tags = {row["Handle"]: row["Tag"] for row in self._sheet("categories")}
        for id_, url in addresses["categories"].items():
            handle = self._handles["category", int(id_)]
            self._collection(url, tags[handle])
            self._address(url, f"/collections/{handle}")
        self._same("addresses", "redirects from no page", self._redirects, {})

    def _product(self, id_: int, url: str) -> list[tuple[str, Row, visit.Offer]]:
        decimals = int(self._options["woocommerce_price_num_decimals"])
        page = visit.product_page(self._store, id_, url, decimals)
        handle = self._handles["product", id_]
        rows = self._rows[handle] or [defaultdict(str)]
        is_published = rows[0]["Published on online store"] == "TRUE"
        if not page:
            self._same("hidden", url, (is_published, rows[0]["Status"] == "active"), (False, False))
            return []
        if handle:
            self._address(url, f"/products/{handle}")
        if is_published:
            self._published[id_] = rows[0]
            self._text(url, page, rows[0])
        else:
            is_for_sale = any(offer.in_stock for offer in page.offers.values())
            is_held_back = is_for_sale and rows[0]["Status"] == "draft"
            self._same("listed", url, bool(self._listed[url]) and not is_held_back, True)
            if rows[0]["Status"] != "active":
                return []
        names = [(rows[0][f"Option{n} name"], f"Option{n} value") for n in (1, 2, 3)]
        ours = {
            frozenset((name, row[value]) for name, value in names if name not in ("", "Title")): row
            for row in rows
            if row["Option1 value"]
        }
        for choice in ours.keys() | page.offers.keys():
            row, offer = ours.get(choice), page.offers.get(choice)
            # A store may hide what is sold out, and Shopify shows it as sold out.
            hides = self._options["woocommerce_hide_out_of_stock_items"] == "yes"
            theirs = offer.in_stock if offer else False if hides else None
            self._same("variants", f"{url} {dict(choice)}", row and _in_stock(row), theirs)
        return [(url, ours[key], offer) for key, offer in page.offers.items() if key in ours]

    def _price(self, url: str, row: Row, offer: visit.Offer, shown_as_paid: bool) -> None:
        ours = [Decimal(row[name]) if row[name] else None for name in ("Price", "Compare-at price")]
        price = offer.price if offer.paid is None else offer.paid
        # The cart rounds a price and its tax apart, so it can miss its own page's price by a cent.
        if shown_as_paid and ours[0] == offer.price and abs(price - offer.price) == Decimal("0.01"):
            self.compared["cart a cent off"] += 1
            price = offer.price
        before = offer.before if offer.before and offer.before > price else None
        self._same("prices", url, ours, [price, before])

    def _text(self, url: str, page: visit.ProductPage, row: Row) -> None:
        html = row["Description"]
        ours = f"{row['Title']} {LexborHTMLParser(html).text(separator=' ')}"
        lost = _words(_SHORTCODE.sub(" ", f"{page.title} {page.text}")) - _words(ours)
        left = _SHORTCODE.findall(html) + re.findall(HIDDEN, str(row))
        for address in re.findall(r'(?:href|src)="([^"#]*)', html):
            if moved := re.fullmatch(r"/(?:products|collections)/(.+)", address):
                left += [address] * (moved[1] not in self._handles.values())
            elif address.startswith(("/", self._store.url)):
                told = self._listed[url] & {"file-on-old-host", "link-to-old-store"}
                left += [address] * (not told)
        self._same("texts", url, (lost, left), (set(), []))

    def _collection(self, url: str, tag: str) -> None:
        ours = {
            id_
            for id_, row in self._published.items()
            if _words(tag) in map(_words, row["Tags"].split(","))
        }
        # Those that are not published are counted as "listed".
        theirs = visit.category_page(self._store, url) & self._published.keys()
        self._same("collections", url, ours - theirs, theirs - ours)

    def _address(self, url: str, target: str) -> None:
        old = url.removeprefix(self._store.url).rstrip("/")
        if old.startswith(("/shop/", "/?")):
            self._same("listed", url, "redirect-refused" in self._listed[url], True)
        else:
            self._same("addresses", url, self._redirects.pop(old, None), target)

    def _same(self, kind: str, where: str, ours: Any, theirs: Any) -> None:
        self.compared[kind] += 1
        if ours != theirs:
            self.wrong.append(f"{kind}: {where}: {ours} in the files, not {theirs}")

    def _sheet(self, name: str) -> list[Row]:
        with (self._folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


def _in_stock(row: Row) -> bool:
    is_counted = row["Inventory tracker"] and row["Continue selling when out of stock"] == "deny"
    return not is_counted or int(row["Inventory quantity"]) > 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower().replace("×", "x")))
