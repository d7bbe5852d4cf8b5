"""Offers in a page's machine-readable data: JSON-LD, microdata and OpenGraph.

A page may describe several products and variants. Its own is told by address, name and place.
"""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import IntEnum
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.money import amounts, machine_amount
from kodybot.parsing.price_tags import IS_ELSEWHERE, main_heading
from kodybot.utils.loose_json import objects, salvage, text
from kodybot.web.canonical import page_key
from kodybot.web.urls import resolve

# Where the page's own product is found. Other keys lead to related products and shipping rates.
_LEADS_TO_OFFERS = ("offers", "hasvariant", "pricespecification")
_PRICED = {"price", "lowprice", *_LEADS_TO_OFFERS}
_FORMER_PRICE = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")
_PRICE_PROPERTIES = (
    ':is([itemprop~="price" i], [itemprop="lowPrice"], [property="price"],'
    ' [property="schema:price"])'
)
_IS_RELATED = re.compile(r"^is(?:Related|Similar|Accessory|Consumable)|addOn|shipping").search
_MAX_DEPTH, _MOST_AROUND, _MOST_OFFERS = 12, 100, 3000
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
# Older templates put comment or CDATA marks around a script.
_WRAPPING = re.compile(r"\A(?:[\s/*]|<!--|<!\[CDATA\[)*+")


class Fit(IntEnum):
    """How surely an offer is the one that the page is about."""

    CHOSEN = 0
    """The variant that the page's address names."""
    OWN = 1
    LIKELY = 2
    DOUBTFUL = 3
    OTHER = 4
    """Surely another product's."""


class Offer(NamedTuple):
    amount: Decimal
    currency: str
    source: str
    fit: Fit = Fit.LIKELY


class _Variant(NamedTuple):
    amount: Decimal
    currency: str
    address: str
    sku: str


class _Subject:
    """What the page is about."""

    def __init__(self, page: Document) -> None:
        self.page = page
        self.path, _, query = page_key(page.url).partition("?")
        self.parameters = set(query.split("&")) - {""}
        self.heading = main_heading(page)

    @cached_property
    def around_heading(self) -> set[int]:
        return {node.mem_id for node in _upwards(self.heading)}

    @cached_property
    def names(self) -> set[str]:
        heading = self.heading.text()[:300] if self.heading else ""
        titles = (self.page.title, self.page.meta_value("og:title") or "")
        parts = (re.split(r" [|–—»·-] ", title[:300])[0] for title in titles)
        return {squeeze(each).lower() for each in (heading, *titles, *parts)} - {""}

    @cached_property
    def paths(self) -> set[str]:
        canonical = page_key(self.page.canonical or self.page.url)
        return {self.path, canonical.partition("?")[0]}

    def key_of(self, address: str) -> str:
        url = resolve(address, self.page.base) if address and address[0] != "#" else None
        return page_key(url) if url else ""

    def fit(self, name: str, addresses: Iterable[str]) -> Fit:
        paths = {self.key_of(each).partition("?")[0] for each in addresses} - {""}
        is_named = squeeze(name).lower() in self.names
        if paths & self.paths or (is_named and not paths):
            return Fit.OWN
        return Fit.DOUBTFUL if paths and not is_named else Fit.LIKELY

    def naming(self, variant: _Variant) -> int:
        """How much of the page's address names this variant. Shops have many paths to a product."""
        key = self.key_of(variant.address)
        query = key.partition("?")[2]
        if query and (named := set(query.split("&"))) <= self.parameters:
            return 1 + len(named)
        if variant.sku and any(each.endswith(f"={variant.sku}") for each in self.parameters):
            return 2
        return int(key == self.path)


def offers(page: Document, with_others: bool = False) -> list[Offer]:
    """The best fit first."""
    subject = _Subject(page)
    found = [*_json_ld(subject), *_microdata(subject), *_open_graph(page)]
    wanted = (offer for offer in found if with_others or offer.fit is not Fit.OTHER)
    return sorted(wanted, key=lambda offer: offer.fit)


def _as_offers(subject: _Subject, found: list[tuple[Fit, _Variant]], source: str) -> list[Offer]:
    """An address that names all the variants alike chooses none."""
    naming = [len(found) > 1 and fit < Fit.OTHER and subject.naming(each) for fit, each in found]
    best = max(naming, default=0)
    # A bare path beside variants with a query is only the product's default.
    has_queries = any("?" in variant.address for _, variant in found)
    is_choice = best > has_queries and min(naming) < best
    return [
        Offer(each.amount, each.currency, source, Fit.CHOSEN if is_choice and n == best else fit)
        for (fit, each), n in zip(found, naming, strict=True)
    ]


def json_ld(page: Document, repair: bool = False) -> Iterator[Any]:
    """The valid scripts, as a search engine takes them. With `repair`, the others too."""
    for script in page.tree.css('script[type="application/ld+json" i]'):
        source = _WRAPPING.sub("", script.text(), 1)
        try:
            yield _DECODER.raw_decode(source)[0]
        except (ValueError, RecursionError):
            if repair:
                yield salvage(source)


def _json_ld(subject: _Subject) -> list[Offer]:
    products = []
    for data in islice(_products(list(json_ld(subject.page, repair=True)), 0), _MOST_OFFERS):
        variants = list(islice(_variants(data, _Variant(Decimal(0), "", "", ""), 0), _MOST_OFFERS))
        addresses = {_address(data), *(each.address for each in variants)}
        products.append((subject.fit(text(data.get("name")), addresses), variants))
    has_own = any(fit is Fit.OWN for fit, _ in products)
    found = [
        (Fit.OTHER if has_own and fit is Fit.DOUBTFUL else fit, variant)
        for fit, variants in products
        for variant in variants
    ]
    return _as_offers(subject, found, "json-ld")


def _products(data: Any, depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(data, list) and depth < _MAX_DEPTH:
        for entry in data:
            yield from _products(entry, depth + 1)
    elif isinstance(data, dict):
        kinds = data.get("@type")
        is_product = "Product" in (kinds if isinstance(kinds, str | list) else ())
        if is_product or _PRICED & {key.lower() for key in data}:
            yield data
        yield from _products([data.get("@graph"), data.get("mainEntity")], depth + 1)


def _address(data: dict[str, Any]) -> str:
    id_ = text(data.get("@id"), 2048)
    return text(data.get("url"), 2048) or (id_ if id_.startswith(("http", "/")) else "")


def _variants(data: Any, outer: _Variant, depth: int) -> Iterator[_Variant]:
    """What an offer does not say itself, it has from the product around it."""
    for each in objects(data) if depth < _MAX_DEPTH else ():
        if text(each.get("priceType")).endswith(_FORMER_PRICE):
            continue
        fields = {key.lower(): value for key, value in each.items()}
        amount = machine_amount(fields.get("price")) or machine_amount(fields.get("lowprice"))
        address = _address(each)
        variant = _Variant(
            amount or Decimal(0),
            text(fields.get("pricecurrency")) or outer.currency,
            address if address and ("?" in address or "?" not in outer.address) else outer.address,
            text(fields.get("sku")) or outer.sku,
        )
        if amount:
            yield variant
        for key in _LEADS_TO_OFFERS:
            yield from _variants(fields.get(key), variant, depth + 1)


def _microdata(subject: _Subject) -> list[Offer]:
    items: dict[int, tuple[LexborNode, list[_Variant]]] = {}
    others = []
    for node in subject.page.tree.css(_PRICE_PROPERTIES)[:100]:
        amount, sign = _microdata_amount(node)
        around = _upwards(node)
        scopes = [each for each in around if _is_scope(each)]
        offer = scopes[0] if scopes else None
        if not amount or _value(offer, "priceType").endswith(_FORMER_PRICE):
            continue
        currency = _value(offer, "priceCurrency") or sign
        variant = _Variant(amount, currency, _value(offer, "url"), _value(offer, "sku"))
        apart = takewhile(lambda each: each.mem_id not in subject.around_heading, around)
        if subject.heading and any(map(_holds_others, apart)):
            others.append((Fit.OTHER, variant))
        else:
            item = next(filter(_is_product, scopes), node)
            items.setdefault(item.mem_id, (item, []))[1].append(variant)
    fits = [(_microdata_fit(subject, *item), item[1]) for item in items.values()]
    # Several products, none of which is named as the page is, are cards.
    are_cards = subject.heading and sum(fit is Fit.DOUBTFUL for fit, _ in fits) > 1
    found = [
        (Fit.OTHER if are_cards and fit is Fit.DOUBTFUL else fit, variant)
        for fit, variants in fits
        for variant in variants
    ]
    return _as_offers(subject, found + others, "microdata")


def _microdata_fit(subject: _Subject, item: LexborNode, variants: list[_Variant]) -> Fit:
    if item.mem_id in subject.around_heading:
        return Fit.OWN
    if not _is_product(item):
        return Fit.LIKELY
    addresses = {_value(item, "url"), *(each.address for each in variants)}
    is_own = subject.fit(_value(item, "name"), addresses) is Fit.OWN
    return Fit.OWN if is_own else Fit.DOUBTFUL


def _holds_others(node: LexborNode) -> bool:
    attributes = node.attributes
    return bool(
        (node.tag == "a" and "href" in attributes)
        or _IS_RELATED(attributes.get("itemprop") or "")
        or IS_ELSEWHERE((attributes.get("class") or "").lower())
    )


def _upwards(node: LexborNode | None) -> list[LexborNode]:
    found: list[LexborNode] = []
    while node and node.is_element_node and len(found) < _MOST_AROUND:
        found.append(node)
        node = node.parent
    return found


def _is_scope(node: LexborNode) -> bool:
    return "itemscope" in node.attrs or "typeof" in node.attrs


def _is_product(node: LexborNode) -> bool:
    return "Product" in (node.attrs.get("itemtype") or node.attrs.sget("typeof"))


def _value(scope: LexborNode | None, name: str) -> str:
    """A property of this item, not of one within it such as its brand."""
    if not scope or not (node := scope.css_first(f'[itemprop~="{name}"]')):
        return ""
    owner = next(filter(_is_scope, _upwards(node.parent)), scope)
    value = node.attrs.get("content") or node.attrs.get("href") or squeeze(node.text()[:300])
    return value if owner.mem_id == scope.mem_id else ""


def _microdata_amount(node: LexborNode) -> tuple[Decimal | None, str]:
    content = node.attrs.get("content")
    if content and (amount := machine_amount(content)):
        return amount, ""
    # Without `content` the value is the text shown, which is written for people.
    written = squeeze((content or node.text())[:200])
    shown = next(amounts(written), None)
    if shown:
        return shown.value, shown.sign
    bare = None if content else next(amounts(f"{written} kr"), None)
    return bare.value if bare else None, ""


def _open_graph(page: Document) -> Iterator[Offer]:
    for prefix in ("product:sale_price", "product:price", "og:price"):
        if amount := machine_amount(page.meta_value(f"{prefix}:amount", prefix)):
            yield Offer(amount, page.meta_value(f"{prefix}:currency") or "", "opengraph")
            return
