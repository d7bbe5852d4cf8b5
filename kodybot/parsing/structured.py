"""Offers in a page's machine-readable data: JSON-LD, microdata and OpenGraph."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document
from kodybot.parsing.money import amounts, machine_amount

# Where the page's own product is found. Other keys lead to related products and shipping rates.
_LEADS_TO_OFFERS = ("@graph", "mainEntity", "offers", "hasVariant", "priceSpecification")
_FORMER_PRICE = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")
_PRICE_PROPERTIES = (
    ':is([itemprop~="price" i], [itemprop="lowPrice"], [property="price"],'
    ' [property="schema:price"])'
)
_MAX_DEPTH = 12
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
# Older templates put comment or CDATA marks around a script.
_WRAPPING = re.compile(r"\A(?:[\s/*]|<!--|<!\[CDATA\[)*+")


class Offer(NamedTuple):
    amount: Decimal
    currency: str
    source: str


def offers(page: Document) -> list[Offer]:
    return [*_json_ld(page), *_microdata(page), *_open_graph(page)]


def json_ld(page: Document) -> Iterator[Any]:
    for script in page.tree.css('script[type="application/ld+json" i]'):
        try:
            yield _DECODER.raw_decode(_WRAPPING.sub("", script.text(), 1))[0]
        except (ValueError, RecursionError):
            continue


def _json_ld(page: Document) -> Iterator[Offer]:
    for data in json_ld(page):
        yield from _offers_in(data, "", 0)


def _offers_in(data: Any, currency: str, depth: int) -> Iterator[Offer]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(data, list):
        for entry in data:
            yield from _offers_in(entry, currency, depth + 1)
    elif isinstance(data, dict) and not str(data.get("priceType")).endswith(_FORMER_PRICE):
        if isinstance(own := data.get("priceCurrency"), str):
            currency = own
        if amount := machine_amount(data.get("price")) or machine_amount(data.get("lowPrice")):
            yield Offer(amount, currency, "json-ld")
        for key in _LEADS_TO_OFFERS:
            yield from _offers_in(data.get(key), currency, depth + 1)


def _microdata(page: Document) -> Iterator[Offer]:
    declared = page.tree.css_first('[itemprop="priceCurrency"]')
    currency = (declared.attrs.get("content") or declared.text()) if declared else ""
    for node in page.tree.css(_PRICE_PROPERTIES)[:100]:
        amount, sign = _microdata_amount(node)
        if amount:
            yield Offer(amount, currency or sign, "microdata")


def _microdata_amount(node: LexborNode) -> tuple[Decimal | None, str]:
    content = node.attrs.get("content")
    if content and (amount := machine_amount(content)):
        return amount, ""
    # Without `content` the value is the text shown, which is written for people.
    text = " ".join((content or node.text())[:200].split())
    shown = next(amounts(text), None)
    if shown:
        return shown.value, shown.sign
    bare = None if content else next(amounts(f"{text} kr"), None)
    return bare.value if bare else None, ""


def _open_graph(page: Document) -> Iterator[Offer]:
    for prefix in ("product:sale_price", "product:price", "og:price"):
        if amount := machine_amount(page.meta_value(f"{prefix}:amount", prefix)):
            yield Offer(amount, page.meta_value(f"{prefix}:currency") or "", "opengraph")
            return
