"""The price that a product page, or a product's card, shows its visitors."""

import re
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal

from kodybot.parsing.money import amounts, bare_amount, currency_of
from kodybot.parsing.price_tags import price_tags
from kodybot.todas.shopify import Variant
from kodybot.todas.view import View

# A former price, a unit price or an instalment may come before the price itself.
_CANDIDATES, _AS_NEAR = 3, 10
_MOST_LINES, _LONGEST_LINE = 400, 300
_HAS_DIGIT = re.compile(r"\d").search
_ZERO = re.compile(r"(?<![\d.,])(?<!\d )0(?:[.,]00?)?(?![.,]?\d)")


def on_page(
    view: View, currency: str, expected: Iterable[Collection[Decimal]], is_for_sale: bool = True
) -> list[Variant]:
    """Candidates for the main price. `expected` is what each other source says, the best first.

    Knowing what to look for makes this hold on any theme: an expected amount is the price, unless
    the markup clearly puts another one forward. What is not for sale may well show none, so there
    an amount that merely stands near is not taken for it.
    """
    figures = list(written(view.lines, currency))
    known = next(filter(None, ([f for f in figures if f.is_among(e)] for e in expected)), [])
    if not view.lines or (known and known[:2] == figures[:2]):
        return known[:1]
    view.hide_surroundings()
    all_tags, former = price_tags(view.document)
    tags = [tag for tag in all_tags if not tag.is_foreign]
    is_tagged = any(tag.amount == each.price for tag in tags[:_CANDIDATES] for each in known)
    is_first = known and known[0] == figures[0] and known[0].price not in former
    if known and (is_tagged or is_first or not (tags and tags[0].is_prominent)):
        return known[:1]
    # A theme's own text may name an amount that is not converted for this market.
    tags = [tag for tag in tags if currency_of(tag.sign, currency) == currency] or tags
    return [
        _variant(tag.amount, tag.sign, currency)
        for tag in tags[:_CANDIDATES]
        if tag.distance <= tags[0].distance + _AS_NEAR and (is_for_sale or tag.is_prominent)
    ]


def written(lines: list[str], currency: str) -> Iterator[Variant]:
    for line in filter(_HAS_DIGIT, lines[:_MOST_LINES]):
        found = list(amounts(line[:_LONGEST_LINE]))
        if not found and (bare := bare_amount(line)) and bare.end - bare.start + 4 >= len(line):
            found = [bare]
        yield from (_variant(each.value, each.sign, currency) for each in found)


def shows_zero(lines: list[str]) -> bool:
    """An amount of nothing on a short line, as a price has. `amounts` passes over those."""
    short = (line for line in lines[:_MOST_LINES] if len(line) < 40 and _ZERO.search(line))
    return any(each.value == 1 for line in short for each in amounts(_ZERO.sub("1", line)))


def _variant(amount: Decimal, sign: str, currency: str) -> Variant:
    return Variant(price=amount, currency=currency_of(sign, currency) or "", rounded=True)
