"""The sample store's products, in the shapes that Shopify gives them."""

from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]


class Variant(NamedTuple):
    id: int
    title: str
    cents: int
    available: bool = True
    former_cents: int | None = None

    @property
    def sku(self) -> str:
        return f"HK-{self.id}"


class Product(NamedTuple):
    id: int
    handle: str
    title: str
    variants: tuple[Variant, ...]

    @property
    def available(self) -> bool:
        return any(variant.available for variant in self.variants)

    @property
    def description(self) -> str:
        return f"{self.title} i stengods, drejad och glaserad i Halland."

    def changed(self, **changes: Any) -> "Product":
        return self._replace(variants=tuple(each._replace(**changes) for each in self.variants))

    def repriced(self, change: Callable[[int], int]) -> "Product":
        variants = (
            v._replace(
                cents=change(v.cents), former_cents=v.former_cents and change(v.former_cents)
            )
            for v in self.variants
        )
        return self._replace(variants=tuple(variants))

    def on_sale(self, percent: int) -> "Product":
        variants = (
            each._replace(cents=each.cents * (100 - percent) // 100, former_cents=each.cents)
            for each in self.variants
        )
        return self._replace(variants=tuple(variants))


FREE = Product(90001, "glasyrprov", "Glasyrprov", (Variant(900011, "Default Title", 0),))
ON_REQUEST = Product(90002, "golvurna", "Golvurna", (Variant(900021, "Default Title", 990000),))


def catalogue(size: int) -> list[Product]:
    """One plain product, one on sale in two sizes, one sold out, and then as many as are wanted."""
    bowls = (Variant(21, "Liten", 24950, True, 29900), Variant(22, "Stor", 129900, False))
    first = [
        Product(1, "havsmugg", "Havsmugg", (Variant(11, "Default Title", 14900),)),
        Product(2, "skal", "Skål", bowls),
        Product(3, "vas", "Vas", (Variant(31, "Default Title", 59900, False),)),
    ]
    more = [
        Product(n, f"fat-{n}", f"Fat nr {n:04}", (Variant(n * 10 + 1, "Default Title", n * 1000),))
        for n in range(4, size + 1)
    ]
    return [*first, *more][:size]


def decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def as_listed(product: Product, origin: str, in_cents: bool = False) -> Json:
    """For /products.json, or with `in_cents` for the Ajax API."""
    variants = [
        {
            "id": each.id,
            "title": each.title,
            "option1": each.title,
            "sku": each.sku,
            "available": each.available,
            "price": each.cents if in_cents else decimal(each.cents),
            "compare_at_price": each.former_cents
            and (each.former_cents if in_cents else decimal(each.former_cents)),
        }
        for each in product.variants
    ]
    common = {"id": product.id, "title": product.title, "handle": product.handle}
    if in_cents:
        return common | dict(
            price=variants[0]["price"], available=product.available, variants=variants
        )
    return common | {
        "body_html": f"<p>{product.description}</p>",
        "vendor": "Hallands Keramik",
        "variants": variants,
        "images": [{"src": f"{origin}/cdn/{product.handle}.jpg", "position": 1}],
    }


def as_storefront(product: Product) -> Json:
    variants = [
        {
            "id": f"gid://shopify/ProductVariant/{each.id}",
            "availableForSale": each.available,
            "price": {"amount": str(each.cents / 100), "currencyCode": "SEK"},
        }
        for each in product.variants
    ]
    return {
        "handle": product.handle,
        "availableForSale": product.available,
        "priceRange": {"minVariantPrice": variants[0]["price"]},
        "variants": {"nodes": variants},
    }


def as_ucp(product: Product) -> Json:
    variants = [
        {
            "id": f"gid://shopify/ProductVariant/{each.id}",
            "title": each.title,
            "price": {"amount": each.cents, "currency": "SEK"},
            "availability": {"available": each.available},
        }
        for each in product.variants
    ]
    return {
        "id": f"gid://shopify/Product/{product.id}",
        "title": product.title,
        "description": {"plain": product.description},
        "price_range": {"min": variants[0]["price"], "max": variants[-1]["price"]},
        "variants": variants,
    }
