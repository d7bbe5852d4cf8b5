"""Whether the places that state a price or stock agree with the store's product list."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from kodybot.parsing.money import plain
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.todas.market import UNKNOWN
from kodybot.todas.shopify import Product, Variant
from kodybot.utils.phrases import phrase

THE_PAGE, THE_CARD, THE_DATA = phrase("the page"), phrase("its card"), phrase("the structured data")

_STOCK = {True: phrase("in stock"), False: phrase("sold out")}

# Currencies that are close enough for a store to set one figure for all.
_CROWNS, _EUROS = {"SEK", "NOK"}, {"EUR", "USD", "GBP", "CHF"}


@dataclass
class Statement:
    """What one source says of one product."""

    url: str
    about: str
    """The source."""
    stated: list[Variant]
    listed: Product
    currency: str
    """That of the product list, if it is known."""
    listed_in: str = phrase("/products.json")
    shown_in: str = ""
    """The currency of the market that the page says it is for."""

    @cached_property
    def pairs(self) -> list[tuple[Variant, list[Variant]]]:
        """Each stated variant with its listed one, or with all if it does not say which it is."""
        by_id = {each.id: [each] for each in self.listed.variants if each.id}
        by_sku: dict[str, list[Variant]] = {}
        for each in self.listed.variants:
            by_sku.setdefault(each.sku, []).append(each)
        by_sku.pop("", None)
        return [
            (each, by_id.get(each.id) or by_sku.get(each.sku) or self.listed.variants)
            for each in self.stated[:2048]
        ]

    def is_foreign(self, stated: Variant) -> bool:
        return bool(stated.currency and self.currency and stated.currency != self.currency)


@check("error", "Correct the source that is out of date: the theme, an app or the feed's sync.")
def price_differs(statement: Statement) -> Iterator[Problem]:
    """The page, its structured data, a feed or an API has another price than the product list."""
    pairs = [
        (stated, prices)
        for stated, listed in statement.pairs
        if stated.price is not None and not statement.is_foreign(stated)
        if (prices := _prices(listed))
    ]
    if not pairs:
        raise CannotTell
    wrong = [(stated, prices) for stated, prices in pairs if not stated.is_among(prices)]
    # A page's figures are candidates for its one price.
    if wrong and (statement.about not in (THE_PAGE, THE_CARD) or len(wrong) == len(pairs)):
        stated, prices = wrong[0]
        listed = phrase(" or ").join(map(plain, prices[:5]))
        price = f"{listed} {statement.currency}".strip()
        yield Problem(
            f"The price of {statement.listed.title[:100]} differs in {statement.about}.",
            f"{_figure(stated)} in {_where(statement, stated)}, "
            f"but {price} in {statement.listed_in}",
            cause=f"price in {statement.about}",
        )


@check("error", "Let the source take its currency from the store, or convert the amount too.")
def currency_differs(statement: Statement) -> Iterator[Problem]:
    """A source has the right figure under another currency. A converted price is not compared."""
    if statement.currency in ("", UNKNOWN) or not any(each.price for each in statement.stated):
        raise CannotTell
    for stated, listed in statement.pairs:
        both = {stated.currency, statement.currency}
        is_close = both <= _CROWNS or (both <= _EUROS and stated.currency == statement.shown_in)
        is_same = stated.price and stated.price in _prices(listed)
        if statement.is_foreign(stated) and is_same and not is_close:
            yield Problem(
                f"The price of {statement.listed.title[:100]} has the wrong currency.",
                f"{_figure(stated)} in {statement.about}, but the store asks {statement.currency}",
                cause=f"currency in {statement.about}",
            )
            return


@check("error", "Correct the source that is out of date: the theme, an app or the feed's sync.")
def stock_differs(statement: Statement) -> Iterator[Problem]:
    """A source says in stock where the product list says sold out, or the reverse."""
    if statement.about != THE_PAGE and all(each.available is None for each in statement.stated):
        raise CannotTell
    for stated, listed in statement.pairs:
        if stated.available is not None and {v.available for v in listed} == {not stated.available}:
            said, true = _STOCK[stated.available].capitalize(), _STOCK[not stated.available]
            yield Problem(
                f"The stock of {statement.listed.title[:100]} differs in {statement.about}.",
                f"{said} in {_where(statement, stated)}, but {true} in {statement.listed_in}",
                cause=f"stock in {statement.about}",
            )
            return


def _prices(variants: list[Variant]) -> list[Decimal]:
    return sorted({variant.price for variant in variants if variant.price is not None})


def _figure(stated: Variant) -> str:
    return f"{plain(stated.price or Decimal())} {stated.currency}".strip()


def _where(statement: Statement, stated: Variant) -> str:
    name = stated.id or stated.sku
    return phrase(f"{statement.about} for variant {name}") if name else statement.about


AGREEMENT = (price_differs, currency_differs, stock_differs)
