"""Checks of the product list against the last healthy night's."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from kodybot.parsing.money import plain
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.todas.shopify import Variant
from kodybot.utils.phrases import phrase

SLIP = 10
"""No merchant changes a price this many times over, except in a sale that says so."""

_IF_MEANT = phrase("If it is meant, mute this for a day.")


class Size(NamedTuple):
    products: int
    in_stock: int

    @property
    def share_in_stock(self) -> float:
        return self.in_stock / max(self.products, 1)


@dataclass
class Sizes:
    url: str
    now: Size
    largest: Size
    best_stocked: Size

    @property
    def has_shrunk(self) -> bool:
        before, now = self.largest.products, self.now.products
        return now * 2 <= before and before - now >= 3

    @property
    def has_sold_out(self) -> bool:
        before = self.best_stocked
        is_few = self.now.share_in_stock * 4 <= before.share_in_stock
        return is_few and before.in_stock - self.now.in_stock >= 4


@dataclass
class Currencies:
    url: str
    before: str
    now: str
    has_same_figures: bool

    @property
    def is_unconverted(self) -> bool:
        return bool(self.before and self.before != self.now and self.has_same_figures)


class PriceChange(NamedTuple):
    now: Variant
    before: Decimal | None
    regular_before: Decimal | None
    """The compare-at price, if it was on sale."""

    @property
    def has_slipped(self) -> bool:
        if not (self.now.price and self.before and self.regular_before):
            return False
        regular = max(self.now.price, self.now.former or 0)
        return regular * SLIP <= self.before or self.now.price >= self.regular_before * SLIP


@dataclass
class Priced:
    url: str
    title: str
    variants: list[PriceChange]
    most_are_free: bool
    """Then a price of 0 is a fault even if it is the first that we see."""
    is_same_market: bool

    @property
    def zeroed(self) -> list[PriceChange]:
        free = (each for each in self.variants if not each.now.price)
        return [e for e in free if e.before or (e.before is None and self.most_are_free)]

    @property
    def slipped(self) -> list[PriceChange]:
        return [each for each in self.variants if each.has_slipped and self.is_same_market]

    def problems(self, changes: list[PriceChange], message: str) -> Iterator[Problem]:
        if changes:
            now, before, _ = max(changes, key=lambda each: each.now.available is not False)
            was = (
                phrase(f"and cost {plain(before)} before")
                if before
                else phrase("as most products do")
            )
            evidence = (
                f"{self.title[:100]} (variant {now.id}) costs {plain(now.price or Decimal())} "
                f"in /products.json, {was}."
            )
            if now.available is False:
                yield Problem(message, evidence, "sold out", "warning")
            else:
                yield Problem(message, evidence)


@check("error", f"Look for an import or an app that unpublished them. {_IF_MEANT}")
def products_lost(sizes: Sizes) -> Iterator[Problem]:
    """Half of the products or more have left the product list within a week."""
    if not sizes.now.products:
        raise CannotTell
    if sizes.has_shrunk:
        evidence = f"It lists {sizes.now.products:,}, and listed {sizes.largest.products:,} before."
        yield Problem("Many products are gone from the store.", evidence)


@check("warning", f"Check the inventory sync and the locations that ship orders. {_IF_MEANT}")
def stock_lost(sizes: Sizes) -> Iterator[Problem]:
    """Three in four products have sold out within a week, by demand or by mistake."""
    if not sizes.now.in_stock:
        raise CannotTell
    if sizes.has_sold_out:
        now, before = sizes.now, sizes.best_stocked
        evidence = (
            f"In stock: {now.in_stock:,} of {now.products:,}. "
            f"Before: {before.in_stock:,} of {before.products:,}."
        )
        yield Problem("Most products have sold out at once.", evidence)


@check("error", f"Set the price again, and look at the import or app that changed it. {_IF_MEANT}")
def price_zero(product: Priced) -> Iterator[Problem]:
    """A product that cost something costs 0, or most of the store does."""
    return product.problems(product.zeroed, "A product costs 0.")


@check("error", f"Look for a slipped decimal, or öre taken for kronor. {_IF_MEANT}")
def price_slipped(product: Priced) -> Iterator[Problem]:
    """A price is ten times higher or lower than before, and no compare-at price explains it."""
    return product.problems(product.slipped, "A product's price has changed tenfold or more.")


@check("error", f"Shopify converts no prices when the currency changes. Set it back. {_IF_MEANT}")
def currency_changed(store: Currencies) -> Iterator[Problem]:
    """The store has another currency than before, and the same figures."""
    if store.is_unconverted:
        evidence = f"It was {store.before} and is {store.now}, with most figures as they were."
        yield Problem("The store's currency has changed, but not its prices.", evidence)


PRICES = (price_zero, price_slipped)
CHANGES = (products_lost, stock_lost, currency_changed, *PRICES)
