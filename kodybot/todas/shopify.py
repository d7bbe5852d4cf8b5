"""Shopify's product data, and what its pages say of their theme and currency."""

import json
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from kodybot.parsing.document import Document
from kodybot.parsing.money import machine_amount
from kodybot.todas.store_notes import Theme
from kodybot.utils.loose_json import dig, flag, objects, text

_WITHOUT_CENTS = ("JPY", "KRW", "ISK", "CLP", "VND")
_ZERO = re.compile(r"0(?:\.0+)?").fullmatch
_HANDLE = re.compile(r"/products/([^/?#]+)").search
_VARIANT_ID = re.compile(r"(?:[?&]variant=|/ProductVariant/|^shopify_[A-Z]+_\d+_)(\d+)").search


class Variant(NamedTuple):
    """One thing to buy, as one source states it. What the source leaves out is empty."""

    id: str = ""
    sku: str = ""
    price: Decimal | None = None
    currency: str = ""
    available: bool | None = None
    rounded: bool = False
    """The price is written for people, perhaps without its decimals."""
    former: Decimal | None = None
    """The compare-at price."""

    def is_among(self, prices: Collection[Decimal]) -> bool:
        if self.rounded and self.price and self.price == self.price.to_integral():
            return any(abs(self.price - price) < 1 for price in prices)
        return self.price in prices


class Product(NamedTuple):
    handle: str
    title: str
    variants: list[Variant]
    id: str = ""
    updated: str = ""

    @property
    def prices(self) -> list[Decimal]:
        return sorted({variant.price for variant in self.variants if variant.price is not None})

    @property
    def path(self) -> str:
        return f"/products/{quote(self.handle, safe='')}"

    @property
    def available(self) -> bool:
        return any(variant.available for variant in self.variants)


def product_list(data: Any) -> list[Product] | None:
    """From /products.json. None if that is not what it is."""
    if not isinstance(listed := dig(data, "products"), list):
        return None
    return [product for entry in listed if (product := read_product(entry))]


def read_product(data: Any, in_cents: bool = False) -> Product | None:
    """An entry of /products.json, or with `in_cents` the answer of /products/HANDLE.js."""
    amount = from_cents if in_cents else price_in
    variants = [
        Variant(
            id=text(each.get("id")),
            sku=text(each.get("sku")),
            price=amount(each.get("price")),
            available=flag(each.get("available")),
            former=amount(each.get("compare_at_price")),
        )
        for each in objects(dig(data, "variants"))
    ]
    if not (handle := text(dig(data, "handle"), 255)).strip("."):
        return None
    title, id_, updated = (text(data.get(name)) for name in ("title", "id", "updated_at"))
    return Product(handle, title, variants, id_, updated)


def handle_in(address: str) -> str:
    found = _HANDLE(address)
    return unquote(found[1]) if found else ""


def price_in(value: Any) -> Decimal | None:
    """Like `machine_amount`, but 0 is a price too."""
    if not isinstance(value, (str, int, Decimal)):
        return None
    return machine_amount(value) or (Decimal() if _ZERO(str(value)) else None)


def from_cents(value: Any, currency: str = "") -> Decimal | None:
    amount = price_in(value)
    return amount if not amount or currency in _WITHOUT_CENTS else amount / 100


def variant_id(reference: Any) -> str:
    """From an address with `?variant=`, a global id or the id in Shopify's own feeds."""
    return found[1] if (found := _VARIANT_ID(text(reference, 2048))) else ""


def script_value(page: Document, name: str) -> Any:
    """What an inline script assigns to `Shopify.NAME`, if that is JSON."""
    assignment = re.compile(rf"\bShopify\.{name}\s*=\s*(?=[{{\"])")
    for script in page.tree.css("script:not([src])"):
        if found := assignment.search(source := script.text()):
            try:
                return json.JSONDecoder().raw_decode(source, found.end())[0]
            except (ValueError, RecursionError):
                continue
    return None


def read_theme(page: Document) -> Theme | None:
    data = script_value(page, "theme")
    if not (name := text(dig(data, "schema_name"), 100) or text(dig(data, "name"), 100)):
        return None
    listed, own = (text(data.get(key), 18) for key in ("theme_store_id", "id"))
    numbers = (int(number) if number.isdecimal() else None for number in (listed, own))
    return Theme(name, text(data.get("schema_version"), 40), *numbers)


def shown_currency(page: Document) -> str:
    return text(dig(script_value(page, "currency"), "active"), 3).upper()
