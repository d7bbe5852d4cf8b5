"""What structured data, the Storefront API and UCP each say that a product's variants cost."""

from collections.abc import Iterator
from typing import Any

from kodybot.parsing.shop_page import ShopPage
from kodybot.parsing.structured import offers
from kodybot.todas.shopify import Variant, from_cents, price_in, variant_id
from kodybot.utils.loose_json import dig, flag, objects, text

_IN_STOCK = {"instock": True, "limitedavailability": True, "outofstock": False, "soldout": False}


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
                price=price_in(priced.get("price", offer.get("lowPrice"))),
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
            price=price_in(dig(each, "price", "amount")),
            currency=text(dig(each, "price", "currencyCode")),
            available=flag(each.get("availableForSale")),
        )
        for each in (*_nodes(product.get("variants")), whole)
    ]


def _nodes(connection: Any) -> list[dict[str, Any]]:
    edges = [edge.get("node") for edge in objects(dig(connection, "edges"))]
    return objects(dig(connection, "nodes") or edges)
