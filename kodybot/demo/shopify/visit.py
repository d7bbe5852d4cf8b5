"""One request to the sample store, with the store as it is at that moment."""

import json
from collections.abc import Container
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from kodybot.demo.server import Answer, Seen
from kodybot.demo.shopify.goods import Product
from kodybot.demo.shopify.themes import Modern

_FROM_ABROAD = ("markets", "markets-unpinned", "markets-pages-only")


@dataclass
class Visit:
    seen: Seen
    origin: str
    faults: Container[str]
    products: list[Product]
    theme: Modern

    @property
    def collections(self) -> dict[str, str]:
        titles = {"all": "Alla produkter"} | {f"serie-{n}": f"Serie {n}" for n in self._series}
        titles |= self.unless("collection-retired", {"dukning": "Dukning"}, {})
        return titles | dict(self.unless("collection-to-come", {}, {"varen": "Våren"}))

    @property
    def _series(self) -> range:
        return range(1, 5 if len(self.products) > 3 else 1)

    def products_in(self, handle: str) -> list[Product]:
        is_emptied = any(
            f in self.faults for f in ("collection-empty", "collection-only-suggestions")
        )
        if handle == "varen" or (handle == "dukning" and is_emptied):
            return []
        return self.products[:3] if handle == "dukning" else self.products

    def is_hidden(self, product: Product) -> bool:
        """From search engines, on purpose."""
        return "one-hidden" in self.faults and product == self.products[-1]

    @property
    def own_currency(self) -> str:
        return "EUR" if "euro" in self.faults or "currency-changed" in self.faults else "SEK"

    def currency(self, source: str) -> str:
        """With Markets, pages and lists may be in that of the visitor's country."""
        is_pinned = self.query.get("country") == "SE"
        follows = {"markets": not is_pinned, "markets-pages-only": source != "list"}
        is_abroad = any(fault in self.faults and follows.get(fault, True) for fault in _FROM_ABROAD)
        return "EUR" if is_abroad and source not in ("feed", "api", "ucp") else self.own_currency

    def in_market(self, source: str, product: Product) -> Product:
        if self.currency(source) == self.own_currency:
            return product
        return product.repriced(lambda cents: cents and cents * 9 // 10_000 * 100 + 95)

    @property
    def path(self) -> str:
        return self.seen.path.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.seen.path.partition("?")[2]))

    @property
    def posted(self) -> Any:
        return json.loads(self.seen.body or b"{}")

    def unless(self, fault: str, healthy: Any, faulty: Any = "") -> Any:
        return faulty if fault in self.faults else healthy

    def as_told_by(self, source: str, product: Product) -> Product:
        """As a source has it. Out of date, it is wrong on the first product, and UCP on all."""
        if (product.id == 1 or source == "ucp") and f"{source}-price" in self.faults:
            product = product.changed(cents=17900)
        if product.id == 1 and f"{source}-stock" in self.faults:
            product = product.changed(available=False)
        return self.in_market(source, product)


def as_json(data: Any, status: int = 200) -> Answer:
    return Answer(json.dumps(data), status, type="application/json; charset=utf-8")
