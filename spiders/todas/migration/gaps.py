"""What the old store did that Shopify's import cannot say."""

from collections.abc import Iterator

from spiders.todas.migration.losses import Loss
from spiders.todas.migration.prices import Prices, amount, rounded
from spiders.todas.migration.records import Attribute, Product, Sellable
from spiders.todas.migration.settings import Settings


def is_option(attribute: Attribute, product: Product) -> bool:
    return attribute.variation and product.type == "variable"


def shares_stock(product: Product, sold: Sellable) -> bool:
    return sold is not product and (
        sold.manage_stock == "parent" or bool(product.manage_stock and not sold.manage_stock)
    )


def why_draft(product: Product, sold: list[Sellable]) -> Iterator[Loss]:
    if product.post_password:
        yield "password-protected", "Shopify has no password for a single product."
    elif product.status in ("private", "future"):
        yield "not-published", f"Its status is {product.status}."
    elif product.to_visitors == "missing":
        yield "hidden-from-visitors", "The store lists it only to someone who is logged in."
    if unpriced := sum(amount(each.price) is None for each in sold):
        yield "price-missing", f"{unpriced} without a price."
    elif product.is_public and not all(each.purchasable for each in (product, *sold)):
        yield "not-for-sale", "The store shows it, but does not let anyone buy it."


def why_unlisted(product: Product, settings: Settings) -> str | None:
    """Why a product that stays public was on none of its categories' pages."""
    if not product.is_public or product.catalog_visibility == "hidden":
        return None
    if product.catalog_visibility == "search":
        return "It was shown in search results only."
    if settings.hides_sold_out and product.stock_status == "outofstock":
        return "It is sold out, and the store hides such products from its lists."
    return None


def of_product(product: Product, sold: list[Sellable], prices: Prices) -> Iterator[Loss]:
    if product.is_public and product.catalog_visibility == "hidden":
        yield "hidden-from-catalogue", "It could be reached by its address only."
    if product.to_visitors == "other text":
        yield "text-differs", "The API gave the owner other words."
    own_stock = {each.id for each in sold if each.manage_stock is True}
    sharing = sum(shares_stock(product, each) or each.id in own_stock for each in sold)
    if sharing - len(own_stock) > (not own_stock):
        yield "stock-shared", "Each of the variants that shared a count has all of it."
    if any(each.downloadable for each in sold):
        yield "download-left-out", "The product is downloadable."
    if texts := [each.description for each in sold if each is not product and each.description]:
        yield "variation-text-left-out", " | ".join(dict.fromkeys(texts))
    found: dict[str, dict[str, None]] = {}
    for each in sold:
        for check, evidence in _of_price(each, prices):
            found.setdefault(check, {})[evidence] = None
    yield from ((check, " ".join(evidence)) for check, evidence in found.items())
    if details := [name for name, has in _details(product, sold).items() if has]:
        yield "details-left-out", "; ".join(details)


def _of_price(sold: Sellable, prices: Prices) -> Iterator[Loss]:
    if (entered := amount(sold.price)) is None:
        return
    if (paid := prices.paid(sold, entered)) != rounded(paid, 2):
        yield "price-rounded", f"It was {paid}."
    if (sale := amount(sold.sale_price)) is None:
        return
    if sale != entered:
        dates = f"from {sold.date_on_sale_from or 'now'} to {sold.date_on_sale_to or 'no end'}"
        yield "sale-left-out", f"A price of {prices.paid(sold, sale)}, {dates}, is not in force."
    elif sold.date_on_sale_to:
        regular = prices.paid(sold, amount(sold.regular_price) or entered)
        yield "sale-ends", f"The price was to be {regular} after {sold.date_on_sale_to}."


def _details(product: Product, sold: list[Sellable]) -> dict[str, object]:
    unseen = [a.name for a in product.attributes if not (a.visible or is_option(a, product))]
    shipping = sorted({each.shipping_class for each in sold} - {""})
    brands = [brand.name for brand in product.brands[1:]]
    is_sku_lost = product.sku and all(each.sku != product.sku for each in sold)
    return {
        "the limit of one in each order": product.sold_individually,
        "the note to those who buy it": product.purchase_note,
        "that it is kept out of search results": product.catalog_visibility == "catalog",
        f"attributes that visitors did not see: {', '.join(unseen)}": unseen,
        f"shipping class {', '.join(shipping)}": shipping,
        f"more brands: {', '.join(brands)}": brands,
        f"the SKU {product.sku} of the product as a whole": is_sku_lost,
        f"reviews: {product.rating_count}": product.rating_count,
        "upsells and cross-sells": product.upsell_ids or product.cross_sell_ids,
        "that it is featured": product.featured,
        "its variations' own dimensions": any(
            each.dimensions not in (None, product.dimensions) for each in sold
        ),
        "a stock count below the store's limit for selling": any(
            each.stock_status == "outofstock" and (each.stock_quantity or 0) > 0 for each in sold
        ),
    }


def of_store(settings: Settings) -> Iterator[Loss]:
    prices = settings.prices
    where = ":".join(filter(None, prices.store[:2]))
    money = f"Prices are in {prices.currency or 'its own currency'}."
    standard = f"{money} The standard rate in {where} is {prices.percent('standard')}."
    if not prices.is_known:
        yield "tax-unknown", "No setting read."
    elif prices.adds_tax and not prices.rates("standard"):
        yield "tax-rate-missing", f"{money} None of its standard rates is for {where}."
    elif prices.entered_without_tax:
        yield "tax-added" if prices.adds_tax else "tax-not-added", standard
    elif prices.has_tax:
        yield "tax-included", standard
    if settings.is_coming_soon:
        yield "store-not-open", "It shows visitors a “coming soon” page."
