"""The choices that a customer had of a product, and the variation that each one bought."""

from collections.abc import Iterator
from itertools import islice
from itertools import product as combinations
from typing import NamedTuple

from spiders.todas.migration.addresses import slug_of
from spiders.todas.migration.records import Attribute, Product, Sellable, Variation

MOST_VARIANTS = 2048


class Choices(NamedTuple):
    sold: dict[tuple[str, ...], Sellable]
    left_out: list[str]


def options_of(product: Product, variations: list[Variation]) -> list[Attribute]:
    if product.type != "variable":
        return []
    options = [each for each in product.attributes if each.variation]
    for attribute in (a for variation in variations for a in variation.attributes if a.option):
        if position_of(attribute, options) is None:
            options.append(attribute)
    return options


def position_of(attribute: Attribute, options: list[Attribute]) -> int | None:
    """A product's own attribute has no id, and may have the name of one that the store shares."""
    named = [n for n, each in enumerate(options) if each.name.lower() == attribute.name.lower()]
    alike = [n for n, each in enumerate(options) if each.id == attribute.id]
    found = [n for n in alike if attribute.id or n in named]
    return next(iter(found or (n for n in named if not (attribute.id and options[n].id))), None)


def choices(
    product: Product, variations: list[Variation], options: list[Attribute], hides_sold_out: bool
) -> Choices:
    """A variation for "any" value stands for each. Of those that fit, the store sold the first."""
    if product.type == "simple":
        return Choices({("Default Title",): product}, [])
    sold: dict[tuple[str, ...], Sellable] = {}
    left_out = []
    spellings = [_spellings(option) for option in options]
    some_are_sold = any(each.price and each.purchasable for each in variations)

    def turn(each: Variation) -> tuple[int, ...]:
        return hides_sold_out and each.stock_status == "outofstock", each.menu_order, each.id

    for variation in sorted(variations, key=turn):
        values = list(_values(variation, options, spellings)) or [["Default Title"]]
        every = list(islice(combinations(*values), MOST_VARIANTS + 1))
        new = [each for each in every if each not in sold]
        faults = {
            "is disabled": variation.status != "publish",
            "has no price": some_are_sold and not variation.price,
            "cannot be bought": some_are_sold and not variation.purchasable,
            "has a value that the product no longer offers": not every,
            "comes after another for the same options": not new,
        }
        if fault := next((fault for fault, is_so in faults.items() if is_so), None):
            named = " / ".join(filter(None, (each.option for each in variation.attributes)))
            left_out.append(f"{variation.sku or variation.id} ({named or 'any'}) {fault}")
        else:
            sold |= dict.fromkeys(new, variation)
        if len(sold) > MOST_VARIANTS:
            break
    # Shopify lists an option's values in the order of the rows.
    ranks = [{value: n for n, value in enumerate(option.options)} for option in options]
    order = sorted(sold, key=lambda key: [r.get(v, 0) for r, v in zip(ranks, key, strict=False)])
    return Choices({key: sold[key] for key in order}, left_out)


def _spellings(option: Attribute) -> dict[str, str]:
    """A shared attribute's value may still be a slug, if the store does not tell its terms."""
    slugs = {slug_of(value): value for value in option.options if option.id}
    return slugs | {value: value for value in option.options}


def _values(
    variation: Variation, options: list[Attribute], spellings: list[dict[str, str]]
) -> Iterator[list[str]]:
    own = {position_of(each, options): each.option for each in variation.attributes}
    for position, (option, offered) in enumerate(zip(options, spellings, strict=True)):
        if not (value := own.get(position)):
            yield option.options or ["Any"]
        elif offered:
            yield [offered[value]] if value in offered else []
        else:
            yield [value]
