"""Turns one WooCommerce product into rows of Shopify's product CSV, and says what is lost."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest

from spiders.todas.migration import gaps
from spiders.todas.migration.categories import as_tag
from spiders.todas.migration.losses import Loss
from spiders.todas.migration.prices import Prices, amount, rounded
from spiders.todas.migration.records import Attribute, Image, Product, Sellable, Variation
from spiders.todas.migration.settings import Settings
from spiders.todas.migration.variants import MOST_VARIANTS, choices, options_of

COLUMNS = (
    "Title,URL handle,Description,Vendor,Product category,Type,Tags,Published on online store,"
    "Status,SKU,Variant Barcodes,Option1 name,Option1 value,Option2 name,Option2 value,"
    "Option3 name,Option3 value,Price,Compare-at price,Charge tax,Inventory tracker,"
    "Inventory quantity,Continue selling when out of stock,Weight value (grams),"
    "Weight unit for display,Requires shipping,Fulfillment service,Product image URL,"
    "Image position,Image alt text,Variant image URL,SEO title,SEO description"
).split(",")
GRAMS = {"kg": Decimal(1000), "g": Decimal(1), "lbs": Decimal("453.592"), "oz": Decimal("28.3495")}
TYPES = ("simple", "variable")
MOST_OPTIONS, MOST_IMAGES, MOST_TAGS, LONGEST_NAME = 3, 250, 250, 255

Row = dict[str, str]


@dataclass
class Converted:
    rows: list[Row] = field(default_factory=list)
    """Empty if the product is left out."""
    variants: int = 0
    variations_taken: int = 0
    images: list[Image] = field(default_factory=list)
    tax_classes: list[str] = field(default_factory=list)
    """Those with another rate than the standard one."""
    losses: list[Loss] = field(default_factory=list)

    def lose(self, check: str, evidence: str) -> "Converted":
        self.losses.append((check, evidence))
        return self


def convert(
    product: Product,
    variations: list[Variation],
    handle: str,
    settings: Settings,
    category_tags: list[str],
) -> Converted:
    pictures = (*product.images, *(each.image for each in variations if each.image))
    images: dict[str, Image] = {}
    for image in pictures:
        images.setdefault(image.src, image)
    result = Converted(images=[image for image in images.values() if image.src])
    if product.unreadable:
        return result.lose("product-unreadable", f"It could not be read: {product.unreadable}.")
    if product.type not in TYPES:
        return result.lose("product-type-unsupported", f"Its type is {product.type}.")
    for each in variations:
        each.tax_status = product.tax_status
        each.tax_class = product.tax_class if each.tax_class == "parent" else each.tax_class
    options = options_of(product, variations)
    if len(options) > MOST_OPTIONS:
        names = ", ".join(option.name for option in options)
        return result.lose("too-many-options", f"{len(options)} options: {names}.")
    chosen, left_out = choices(product, variations, options, settings.hides_sold_out)
    if left_out:
        result.lose("variation-left-out", f"{len(left_out)}: {'; '.join(left_out)}.")
    if not chosen:
        return result.lose("variations-missing", "It has no variation that is for sale.")
    if len(chosen) > MOST_VARIANTS:
        return result.lose("too-many-variants", f"Its {len(variations):,} variations make more.")

    if beyond := result.images[MOST_IMAGES:]:
        result.lose("too-many-images", f"{len(beyond)} left out: {' '.join(i.src for i in beyond)}")
    taken = {image.src: image for image in result.images[:MOST_IMAGES]}
    sold = list(chosen.values())
    variants = [_variant(product, each, key, settings, taken) for key, each in chosen.items()]
    _sort_out_skus(product, variants, result)
    result.tax_classes = _tax_classes(sold, settings.prices)
    if why := gaps.why_unlisted(product, settings):
        result.lose("not-in-collections", why)
        category_tags = [f"Unlisted: {tag}" for tag in category_tags]
    tags = [*category_tags, *map(tax_tag, result.tax_classes), *own_tags(product, settings)]
    head = _head(product, options, tags, result) | _status(product, sold, settings.prices, result)
    result.losses += gaps.of_product(product, sold, settings.prices)
    shown = (
        {"Product image URL": i.src, "Image position": str(n), "Image alt text": i.alt[:512]}
        for n, i in enumerate(taken.values(), 1)
    )
    nothing: Row = {}
    result.rows = [
        {"URL handle": handle} | one | two | three
        for one, two, three in zip_longest([head], variants, shown, fillvalue=nothing)
    ]
    result.variants = len(variants)
    result.variations_taken = len({each.id for each in sold}) if variations else 0
    return result


def own_tags(product: Product, settings: Settings) -> Iterator[str]:
    """Anyone can read a product's tags, so they hold only what the old page showed."""
    yield from (term.name for term in product.tags)
    for attribute in product.attributes:
        if attribute.visible and not gaps.is_option(attribute, product):
            yield from (f"{attribute.name}: {value}" for value in attribute.options)
    for side, size in product.dimensions or ():
        if size:
            yield f"{side.capitalize()}: {size} {settings.dimension_unit}".strip()


def tax_tag(tax_class: str) -> str:
    return f"Tax class: {tax_class}"


def _tax_classes(sold: list[Sellable], prices: Prices) -> list[str]:
    classes = {each.tax_class for each in sold if each.tax_status == "taxable"}
    return sorted(each for each in classes if prices.percent(each) != prices.percent("standard"))


def _status(product: Product, sold: list[Sellable], prices: Prices, result: Converted) -> Row:
    reasons = list(gaps.why_draft(product, sold))
    if figure := prices.other_figure(sold, product.price_html):
        evidence = f"The store shows {figure}, and its price field says {product.price}."
        if prices.is_known:
            result.lose("price-differs", evidence)
        else:
            reasons.append(("price-unknown", evidence))
    result.losses += reasons
    is_live = product.is_public and not reasons
    return {
        "Published on online store": _flag(is_live and product.catalog_visibility != "hidden"),
        "Status": "active" if is_live else "draft",
    }


def _head(product: Product, options: list[Attribute], tags: list[str], result: Converted) -> Row:
    tags = list(dict.fromkeys(map(as_tag, filter(None, tags))))
    title = product.name or f"Product {product.id}"
    if long := [name for name in (title, *tags) if len(name) > LONGEST_NAME]:
        result.lose("name-shortened", " | ".join(long))
    if beyond := tags[MOST_TAGS:]:
        result.lose("too-many-tags", f"{len(beyond)} left out: {', '.join(beyond)}")
    short = (
        product.short_description if product.short_description not in product.description else ""
    )
    head = {
        "Title": title[:LONGEST_NAME],
        "Description": "\n".join(filter(None, (short, product.description))),
        "Vendor": product.brands[0].name if product.brands else "",
        "Type": product.categories[0].name if product.categories else "",
        "Tags": ", ".join(tag[:LONGEST_NAME] for tag in tags[:MOST_TAGS]),
        "Option1 name": "Title",
    }
    for number, option in enumerate(options, 1):
        repeats = option.name.lower() in (each.name.lower() for each in options[: number - 1])
        head[f"Option{number} name"] = f"{option.name} {number}" if repeats else option.name
    return head


def _variant(
    product: Product,
    sold: Sellable,
    values: tuple[str, ...],
    settings: Settings,
    images: dict[str, Image],
) -> Row:
    stock = product if gaps.shares_stock(product, sold) else sold
    is_sold_out = sold.stock_status == "outofstock"
    # Without a count, "sold out" can only be said with a tracked count of nothing.
    counted = bool(stock.manage_stock) or is_sold_out
    quantity = min(stock.stock_quantity or 0, 0) if is_sold_out else stock.stock_quantity or 0
    backorders = not is_sold_out and (
        stock.backorders != "no" or sold.stock_status == "onbackorder"
    )
    weight = amount(sold.weight) or amount(product.weight)
    unit = settings.weight_unit if settings.weight_unit in GRAMS else "kg"
    image = sold.image.src if isinstance(sold, Variation) and sold.image else ""
    return {f"Option{n} value": value for n, value in enumerate(values, 1)} | {
        "SKU": sold.sku,
        "Variant Barcodes": sold.global_unique_id,
        **_prices(sold, settings.prices),
        "Charge tax": _flag(sold.tax_status == "taxable"),
        "Inventory tracker": "shopify" if counted else "",
        "Inventory quantity": f"{quantity:.0f}" if counted else "",
        "Continue selling when out of stock": "continue" if backorders else "deny",
        "Weight value (grams)": f"{weight * GRAMS[unit]:.0f}" if weight else "",
        "Weight unit for display": unit.removesuffix("s"),
        "Requires shipping": _flag(not sold.virtual),
        "Fulfillment service": "manual",
        "Variant image URL": image if image in images else "",
    }


def _prices(sold: Sellable, prices: Prices) -> Row:
    price, regular = (
        None if (entered := amount(text)) is None else rounded(prices.paid(sold, entered), 2)
        for text in (sold.price or sold.regular_price, sold.regular_price)
    )
    is_reduced = sold.on_sale and regular and price is not None and regular > price
    return {
        "Price": "" if price is None else str(price),
        "Compare-at price": str(regular) if is_reduced else "",
    }


def _sort_out_skus(product: Product, variants: list[Row], result: Converted) -> None:
    """A variation without a SKU shows its product's."""
    uses = Counter(variant["SKU"] for variant in variants if variant["SKU"])
    if repeated := [sku for sku, times in uses.items() if times > 1]:
        result.lose("sku-repeated", ", ".join(repeated))
    for variant in variants:
        if variant["SKU"] == product.sku and uses[product.sku] > 1:
            variant["SKU"] = ""


def _flag(value: bool) -> str:
    return "TRUE" if value else "FALSE"
