"""Turns one WooCommerce product into rows of Shopify's product CSV, and says what is lost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice, zip_longest
from itertools import product as combinations
from typing import NamedTuple

from spiders.todas.migration.records import Attribute, Image, Product, Sellable, Variation

COLUMNS = (
    "Title,URL handle,Description,Vendor,Product category,Type,Tags,Published on online store,"
    "Status,SKU,Variant Barcodes,Option1 name,Option1 value,Option2 name,Option2 value,"
    "Option3 name,Option3 value,Price,Compare-at price,Charge tax,Inventory tracker,"
    "Inventory quantity,Continue selling when out of stock,Weight value (grams),"
    "Weight unit for display,Requires shipping,Fulfillment service,Product image URL,"
    "Image position,Image alt text,Variant image URL,SEO title,SEO description"
).split(",")
GRAMS = {"kg": Decimal(1000), "g": Decimal(1), "lbs": Decimal("453.592"), "oz": Decimal("28.3495")}
MOST_OPTIONS, MOST_VARIANTS, MOST_IMAGES, MOST_TAGS, LONGEST_NAME = 3, 2048, 250, 250, 255

Row = dict[str, str]


class Loss(NamedTuple):
    check: str
    """A key of `losses.toml`."""
    evidence: str


@dataclass
class Converted:
    rows: list[Row] = field(default_factory=list)
    """Empty if the product is left out."""
    variants: int = 0
    variations_taken: int = 0
    images: list[Image] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)

    def lose(self, check: str, evidence: str) -> "Converted":
        self.losses.append(Loss(check, evidence))
        return self


def convert(product: Product, variations: list[Variation], handle: str, unit: str) -> Converted:
    pictures = (*product.images, *(each.image for each in variations if each.image))
    images: dict[str, Image] = {}
    for image in pictures:
        images.setdefault(image.src, image)
    result = Converted(images=[image for image in images.values() if image.src])
    if product.unreadable:
        return result.lose("product-unreadable", f"Its field {product.unreadable} is malformed.")
    if product.type not in ("simple", "variable"):
        return result.lose("product-type-unsupported", f"Its type is {product.type}.")
    options = _options(product, variations)
    if len(options) > MOST_OPTIONS:
        names = ", ".join(option.name for option in options)
        return result.lose("too-many-options", f"{len(options)} options: {names}.")
    chosen = _variants(product, variations, options, result)
    if not chosen:
        return result.lose("variations-missing", "It has no variation that is for sale.")
    if len(chosen) > MOST_VARIANTS:
        return result.lose("too-many-variants", f"Its {len(variations):,} variations make more.")

    if beyond := result.images[MOST_IMAGES:]:
        result.lose("too-many-images", f"{len(beyond)} left out: {' '.join(i.src for i in beyond)}")
    taken = {image.src: image for image in result.images[:MOST_IMAGES]}
    variants = [_variant(product, each, values, unit, taken) for values, each in chosen.items()]
    head = _head(product, options, result)
    if not all(variant["Price"] for variant in variants):
        result.lose("price-missing", f"{sum(not v['Price'] for v in variants)} without a price.")
        head |= {"Status": "draft", "Published on online store": "FALSE"}
    _note_the_rest(product, list(chosen.values()), result)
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
    result.variations_taken = len({each.id for each in chosen.values()}) if variations else 0
    return result


def _options(product: Product, variations: list[Variation]) -> list[Attribute]:
    if product.type != "variable":
        return []
    options = [each for each in product.attributes if each.variation]
    for attribute in (a for variation in variations for a in variation.attributes if a.option):
        if not any(_same(attribute, option) for option in options):
            options.append(attribute)
    return options


def _same(one: Attribute, other: Attribute) -> bool:
    return one.id == other.id if one.id and other.id else one.name.lower() == other.name.lower()


def _variants(
    product: Product, variations: list[Variation], options: list[Attribute], result: Converted
) -> dict[tuple[str, ...], Sellable]:
    """Each combination of option values. A variation for "any" value stands for each of them."""
    if product.type == "simple":
        return {("Default Title",): product}
    chosen: dict[tuple[str, ...], Sellable] = {}
    dropped = []
    for variation in sorted(variations, key=lambda v: -sum(bool(a.option) for a in v.attributes)):
        choices = [
            [a.option for a in variation.attributes if a.option and _same(a, option)][:1]
            or option.options
            or ["Any"]
            for option in options
        ]
        every = islice(combinations(*choices or [["Default Title"]]), MOST_VARIANTS + 1)
        new = [values for values in every if values not in chosen]
        if variation.status != "publish" or not new:
            why = "repeats another's options" if variation.status == "publish" else "is disabled"
            dropped.append(f"{variation.sku or variation.id} {why}")
        else:
            chosen |= dict.fromkeys(new, variation)
        if len(chosen) > MOST_VARIANTS:
            break
    if dropped:
        result.lose("variation-left-out", f"{len(dropped)}: {'; '.join(dropped)}.")
    order = {variation.id: number for number, variation in enumerate(variations)}
    return dict(sorted(chosen.items(), key=lambda pair: order[pair[1].id]))


def _head(product: Product, options: list[Attribute], result: Converted) -> Row:
    tags = list(dict.fromkeys(tag.replace(", ", " ").replace(",", ".") for tag in _tags(product)))
    title = product.name or f"Product {product.id}"
    if long := [name for name in (title, *tags) if len(name) > LONGEST_NAME]:
        result.lose("name-shortened", " | ".join(long))
    if beyond := tags[MOST_TAGS:]:
        result.lose("too-many-tags", f"{len(beyond)} left out: {', '.join(beyond)}")
    is_live = product.status == "publish"
    short = (
        product.short_description if product.short_description not in product.description else ""
    )
    return {
        "Title": title[:LONGEST_NAME],
        "Description": "\n".join(filter(None, (short, product.description))),
        "Vendor": product.brands[0].name if product.brands else "",
        "Type": product.categories[0].name if product.categories else "",
        "Tags": ", ".join(tag[:LONGEST_NAME] for tag in tags[:MOST_TAGS]),
        "Published on online store": _flag(is_live and product.catalog_visibility != "hidden"),
        "Status": "active" if is_live else "draft",
        "Option1 name": "Title",
    } | {f"Option{n} name": option.name for n, option in enumerate(options, 1)}


def _tags(product: Product) -> Iterator[str]:
    yield from filter(None, (term.name for term in (*product.categories, *product.tags)))
    for attribute in product.attributes:
        if not (attribute.variation and product.type == "variable"):
            yield from (f"{attribute.name}: {value}" for value in attribute.options)
    for side, size in product.dimensions or ():
        if size:
            yield f"{side.capitalize()}: {size}"


def _variant(
    product: Product, sold: Sellable, values: tuple[str, ...], unit: str, images: dict[str, Image]
) -> Row:
    regular = _amount(sold.regular_price)
    prices = (_amount(sold.price), _amount(sold.sale_price), regular)
    price = next((each for each in prices if each is not None), None)
    stock = product if _shares_stock(product, sold) else sold
    # Without a count, "sold out" can only be said with a tracked count of nothing.
    counted = bool(stock.manage_stock) or stock.stock_status == "outofstock"
    backorders = stock.backorders != "no" or stock.stock_status == "onbackorder"
    weight = _amount(sold.weight) or _amount(product.weight)
    image = sold.image.src if isinstance(sold, Variation) and sold.image else ""
    return {f"Option{n} value": value for n, value in enumerate(values, 1)} | {
        "SKU": sold.sku,
        "Variant Barcodes": sold.global_unique_id,
        "Price": "" if price is None else f"{price:.2f}",
        "Compare-at price": f"{regular:.2f}" if regular and regular > (price or 0) else "",
        "Charge tax": _flag(sold.tax_status == "taxable"),
        "Inventory tracker": "shopify" if counted else "",
        "Inventory quantity": f"{stock.stock_quantity or 0:.0f}" if counted else "",
        "Continue selling when out of stock": "continue" if backorders else "deny",
        "Weight value (grams)": f"{weight * GRAMS[unit]:.0f}" if weight else "",
        "Weight unit for display": unit.removesuffix("s"),
        "Requires shipping": _flag(not sold.virtual),
        "Fulfillment service": "manual",
        "Variant image URL": image if image in images else "",
    }


def _shares_stock(product: Product, sold: Sellable) -> bool:
    return sold is not product and (
        sold.manage_stock == "parent" or bool(product.manage_stock and not sold.manage_stock)
    )


def _note_the_rest(product: Product, sold: list[Sellable], result: Converted) -> None:
    own_stock = {each.id for each in sold if each.manage_stock is True}
    sharing = sum(_shares_stock(product, each) or each.id in own_stock for each in sold)
    if sharing - len(own_stock) > (not own_stock):
        result.lose("stock-shared", "Each of the variants that shared a count has all of it.")
    if any(each.downloadable for each in sold):
        result.lose("download-left-out", "The product is downloadable.")
    if texts := [each.description for each in sold if each is not product and each.description]:
        result.lose("variation-text-left-out", " | ".join(dict.fromkeys(texts)))
    for each in sold:
        if each.sale_price and each.price and _amount(each.sale_price) != _amount(each.price):
            result.lose("sale-left-out", f"A sale price of {each.sale_price} is not in force now.")
            break


def _amount(text: str) -> Decimal | None:
    is_number = re.fullmatch(r"[0-9]{1,12}[.,]?|[0-9]{0,12}[.,][0-9]{1,14}", text)
    return Decimal(text.replace(",", ".")) if is_number else None


def _flag(value: bool) -> str:
    return "TRUE" if value else "FALSE"
