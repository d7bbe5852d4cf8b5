"""What a customer in the store's own country paid, reckoned as WooCommerce does."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from html import unescape
from typing import NamedTuple

from spiders.todas.migration.records import Sellable, TaxRate

_SALES_TAX_COUNTRIES = ("US", "CA")
_STRUCK_OUT = re.compile(r"<del\b.*?(?:</del>|\Z)|<[^<>]*>", re.DOTALL)
_FIGURE = re.compile(r"\d+(?:[\s.,'’]\d+)*")


class Place(NamedTuple):
    country: str
    state: str
    postcode: str = ""
    city: str = ""


class Prices:
    def __init__(
        self,
        options: Mapping[str, str],
        rates: Sequence[TaxRate] = (),
        add_tax: bool | None = None,
    ) -> None:
        """`options` are the store's, without their prefix."""
        self._rates = rates
        self._matching: dict[tuple[str, Place], list[TaxRate]] = {}
        self.is_known = "calc_taxes" in options or add_tax is False
        self.currency = options.get("currency", "")
        decimals = options.get("price_num_decimals", "")
        self._decimals = min(int(decimals[:2]), 6) if decimals.isdecimal() else 2
        self._rounds_each_tax = options.get("tax_round_at_subtotal") != "yes"

        country, _, state = options.get("default_country", "").upper().partition(":")
        postcode = _postcode(options.get("store_postcode", ""))
        self.store = Place(country, state, postcode, options.get("store_city", "").upper())
        # Unless tax goes by the store's address, a visitor is from no town in particular.
        by_store = options.get("tax_based_on") == "base"
        self._customer = self.store if by_store else Place(country, state)

        self.has_tax = options.get("calc_taxes") == "yes"
        self.entered_without_tax = self.has_tax and options.get("prices_include_tax") != "yes"
        # There, Shopify adds the tax at checkout, as the store did.
        at_checkout = country in _SALES_TAX_COUNTRIES and options.get("tax_display_shop") == "excl"
        self.adds_tax = self.entered_without_tax and (
            not at_checkout if add_tax is None else add_tax
        )

    def paid(self, sold: Sellable, entered: Decimal) -> Decimal:
        return self._with(entered, self.rates_for(sold) if self.adds_tax else [])

    def rates_for(self, sold: Sellable) -> list[TaxRate]:
        return self.rates(sold.tax_class) if sold.tax_status == "taxable" else []

    def rates(self, tax_class: str) -> list[TaxRate]:
        return self._at(tax_class, self._customer) or self._at(tax_class, self.store)

    def percent(self, tax_class: str) -> str:
        return " + ".join(f"{each.rate.normalize():f}%" for each in self.rates(tax_class)) or "0%"

    def other_figure(self, sold: Iterable[Sellable], price_html: str) -> str | None:
        """What the store shows, if that is none of these prices, with or without tax."""
        figures = _FIGURE.findall(unescape(_STRUCK_OUT.sub("|", price_html)))
        shown = {re.sub(r"\D", "", figure).lstrip("0") for figure in figures}
        for each in sold if figures else ():
            entered = amount(each.price) or Decimal(0)
            readings = {entered}
            for rates in (self.rates_for(each), self._at(each.tax_class, self.store)):
                factor = _with_tax(Decimal(1), rates, 10)
                readings |= {self._with(entered, rates), entered / factor}
            for reading in readings:
                # Any separators, and zeros at the end may be left out.
                if shown & {_digits(reading, places) for places in range(7)}:
                    return None
        return figures[0] if figures else None

    def _with(self, entered: Decimal, rates: list[TaxRate]) -> Decimal:
        places = self._decimals if self._rounds_each_tax else 10
        return rounded(_with_tax(entered, rates, places), self._decimals)

    def _at(self, tax_class: str, place: Place) -> list[TaxRate]:
        """Of each priority, the rate that names the place most closely."""
        if (tax_class, place) not in self._matching:
            best: dict[int, TaxRate] = {}
            for rate in sorted(self._rates, key=_vagueness):
                if rate.tax_class == tax_class and _applies(rate, place):
                    best.setdefault(rate.priority, rate)
            self._matching[tax_class, place] = list(best.values())
        return self._matching[tax_class, place]


def amount(text: str) -> Decimal | None:
    is_number = re.fullmatch(r"[0-9]{1,12}[.,]?|[0-9]{0,12}[.,][0-9]{1,20}", text)
    return Decimal(text.replace(",", ".")) if is_number else None


def rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def _with_tax(net: Decimal, rates: list[TaxRate], places: int) -> Decimal:
    taxes = [net * each.rate / 100 for each in rates if not each.compound]
    for each in rates:
        if each.compound:
            taxes.append((net + sum(taxes)) * each.rate / 100)
    return net + sum(rounded(tax, places) for tax in taxes)


def _digits(number: Decimal, places: int) -> str:
    return f"{rounded(number, places):f}".replace(".", "").lstrip("0")


def _vagueness(rate: TaxRate) -> tuple[int, ...]:
    is_local = any((rate.postcodes, rate.cities, rate.postcode, rate.city))
    return rate.priority, not rate.country, not rate.state, not is_local, rate.id


def _applies(rate: TaxRate, place: Place) -> bool:
    postcodes = rate.postcodes or [*filter(None, [rate.postcode])]
    cities = rate.cities or [*filter(None, [rate.city])]
    return (
        rate.country.upper() in ("", place.country)
        and rate.state.upper() in ("", place.state)
        and (not cities or place.city in map(str.upper, cities))
        and (not postcodes or any(_covers(_postcode(each), place.postcode) for each in postcodes))
    )


def _covers(pattern: str, postcode: str) -> bool:
    first, is_range, last = pattern.partition("...")
    if is_range:
        return first.zfill(12) <= postcode.zfill(12) <= last.zfill(12)
    return postcode.startswith(pattern[:-1]) if pattern.endswith("*") else postcode == pattern


def _postcode(text: str) -> str:
    return re.sub(r"[\s-]", "", text).upper()
