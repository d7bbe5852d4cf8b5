"""One request to the sample store, with the store as it is at that moment."""

import json
from collections.abc import Container
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from kodybot.demo.server import Answer, Seen
from kodybot.demo.shopify.goods import Product


@dataclass
class Visit:
    seen: Seen
    origin: str
    faults: Container[str]
    products: list[Product]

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
            return product.changed(cents=17900)
        if product.id == 1 and f"{source}-stock" in self.faults:
            return product.changed(available=False)
        return product


def as_json(data: Any, status: int = 200) -> Answer:
    return Answer(json.dumps(data), status, type="application/json; charset=utf-8")
