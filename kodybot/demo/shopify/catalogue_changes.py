"""What happens to the sample store's products, by mistake or on purpose."""

from collections.abc import Callable, Container

from kodybot.demo.shopify.goods import FREE, ON_REQUEST, Product, Variant

Change = Callable[[list[Product]], list[Product]]


def _each(change: Callable[[Product], Product], part: slice = slice(None)) -> Change:
    def changed(products: list[Product]) -> list[Product]:
        products = list(products)
        products[part] = map(change, products[part])
        return products

    return changed


def _sold_out(product: Product) -> Product:
    return product.changed(available=False)


def _first_variant_free(product: Product) -> Product:
    return product._replace(variants=(product.variants[0]._replace(cents=0), *product.variants[1:]))


def _with_sample(product: Product) -> Product:
    return product._replace(variants=(*product.variants, Variant(19, "Prov", 0)))


_FIRST, _LAST = slice(1), slice(-1, None)
_CHANGES: dict[str, Change] = {
    "sold-out": _each(_sold_out),
    "nearly-sold-out": _each(_sold_out, slice(-1)),
    "products-lost": lambda products: products[: -(-len(products) // 6)],
    "price-zero": _each(lambda product: product.changed(cents=0), _LAST),
    "prices-zero": _each(lambda product: product.changed(cents=0, former_cents=None)),
    "variant-zero": _each(_first_variant_free, slice(1, 2)),
    "price-hundredth": _each(lambda product: product.repriced(lambda cents: cents // 100), _LAST),
    "prices-hundredfold": _each(lambda product: product.repriced(lambda cents: cents * 100)),
    "half-price": _each(lambda product: product.on_sale(50)),
    "clearance": _each(lambda product: product.on_sale(95), _FIRST),
    "prices-raised": _each(lambda product: product.repriced(lambda cents: cents * 2)),
    "one-price": _each(lambda product: product.changed(cents=18000, former_cents=None)),
    "one-sold-out": _each(_sold_out, _FIRST),
    "half-sold-out": _each(_sold_out, slice(None, None, 2)),
    "one-retired": lambda products: products[1:],
    "third-retired": lambda products: products[: len(products) * 2 // 3],
    "one-renamed": _each(lambda product: product._replace(handle="havsmuggen"), _FIRST),
    "free-product": lambda products: [*products, FREE],
    "free-variant": _each(_with_sample, _FIRST),
    "on-request": lambda products: [*products, ON_REQUEST],
}


def as_changed(products: list[Product], faults: Container[str]) -> list[Product]:
    for name, change in _CHANGES.items():
        if name in faults:
            products = change(products)
    return products
