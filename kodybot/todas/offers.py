"""What a product page, the Storefront API and UCP each say that a product's variants cost."""

import re
from collections.abc import Iterator
from typing import Any

from kodybot.parsing.money import currency_of, machine_amount
from kodybot.parsing.price_tags import price_tags
from kodybot.parsing.shop_page import ShopPage
from kodybot.parsing.structured import offers
from kodybot.parsing.text import remove
from kodybot.todas.shopify import Variant, from_cents, shown_currency, variant_id
from kodybot.utils.loose_json import dig, flag, objects, text

_IN_STOCK = {"instock": True, "limitedavailability": True, "outofstock": False, "soldout": False}
_SOLD_OUT = re.compile(
    r"sold out|out of stock|slutsåld|utsåld|slut i lager|tillfälligt slut"
).search
_BUY_BUTTON = (
    'form[action*="/cart/add"] :is(button[name="add"], [type="submit"], button:not([type]))'
)
# A former price, a unit price or an instalment may come before the price itself.
_CANDIDATES, _AS_NEAR = 3, 10


def on_page(page: ShopPage, currency: str) -> list[Variant]:
    """Candidates for the main price, and whether the buy button says sold out.

    A button that looks ready says nothing: many themes disable it by script. This takes the
    menus out of the page, as they are most of the work, so call it last.
    """
    local = shown_currency(page.document) or currency
    if body := page.document.tree.body:
        remove(body, "nav, footer:not(main *)")
    tags = [tag for tag in price_tags(page.document)[0] if not tag.is_foreign]
    stated = [
        Variant(price=price.amount, currency=currency_of(price.sign, local) or "", rounded=True)
        for price in tags[:_CANDIDATES]
        if price.distance <= tags[0].distance + _AS_NEAR
    ]
    button = page.document.tree.css_first(_BUY_BUTTON)
    if button and "disabled" in button.attributes:
        label = f"{button.text()} {button.attrs.sget('value')}".lower()
        return [*stated, Variant(available=False if _SOLD_OUT(label) else None)]
    return [*stated, Variant()]


def in_structured_data(page: ShopPage) -> list[Variant]:
    if not page.product:
        first = offers(page.document)[:1]
        return [Variant(price=offer.amount, currency=text(offer.currency)) for offer in first]
    parts = (page.product, *objects(page.product.get("hasVariant")))
    return [variant for part in parts for variant in _offers_of(part, len(parts) > 1)]


def in_storefront(data: Any) -> dict[str, list[Variant]]:
    """By handle, from the `data` of a query for a list of products or for single ones."""
    products = (*_nodes(dig(data, "products")), *objects(list(data.values())))
    return {
        handle: _storefront_variants(product)
        for product in products
        if (handle := text(product.get("handle")))
    }


def in_ucp(product: dict[str, Any]) -> list[Variant]:
    lowest = {"price": dig(product, "price_range", "min")}
    return [
        Variant(
            id=variant_id(each.get("id")) or text(each.get("id")),
            sku=text(each.get("sku")),
            currency=(currency := text(dig(each, "price", "currency"))),
            price=from_cents(dig(each, "price", "amount"), currency),
            available=flag(dig(each, "availability", "available")),
        )
        for each in objects(product.get("variants")) or [lowest]
    ]


def _offers_of(product: dict[str, Any], is_variant: bool) -> Iterator[Variant]:
    for outer in objects(product.get("offers")):
        for offer in objects(outer.get("offers")) or [outer]:
            current = [s for s in objects(offer.get("priceSpecification")) if "priceType" not in s]
            priced = offer if "price" in offer or not current else current[0]
            stock = text(offer.get("availability")).rpartition("/")[2].lower()
            yield Variant(
                id=variant_id(offer.get("url")) or variant_id(offer.get("@id")),
                sku=text(offer.get("sku") or (is_variant and product.get("sku"))),
                price=machine_amount(priced.get("price", offer.get("lowPrice"))),
                currency=text(priced.get("priceCurrency")).upper(),
                available=_IN_STOCK.get(stock),
            )


def _storefront_variants(product: dict[str, Any]) -> list[Variant]:
    whole = {
        "price": dig(product, "priceRange", "minVariantPrice"),
        "availableForSale": product.get("availableForSale"),
    }
    return [
        Variant(
            id=variant_id(each.get("id")),
            price=machine_amount(dig(each, "price", "amount")),
            currency=text(dig(each, "price", "currencyCode")),
            available=flag(each.get("availableForSale")),
        )
        for each in (*_nodes(product.get("variants")), whole)
    ]


def _nodes(connection: Any) -> list[dict[str, Any]]:
    edges = [edge.get("node") for edge in objects(dig(connection, "edges"))]
    return objects(dig(connection, "nodes") or edges)
