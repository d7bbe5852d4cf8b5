"""The settings that the store is migrated under."""

from typing import Any


def _setup(rates: list[dict[str, Any]], **changes: Any) -> dict[str, Any]:
    options = {
        "coming_soon": "no",
        "default_country": "SE",
        "store_postcode": "114 55",
        "store_city": "Stockholm",
        "currency": "SEK",
        "price_num_decimals": "2",
        "price_thousand_sep": " ",
        "price_decimal_sep": ",",
        "calc_taxes": "yes",
        "prices_include_tax": "no",
        "tax_based_on": "shipping",
        "tax_round_at_subtotal": "no",
        "tax_display_shop": "incl",
        "tax_display_cart": "incl",
        "hide_out_of_stock_items": "no",
        "permalinks": {"product_base": "produkt", "category_base": "avdelning"},
    } | changes
    pretty = options.pop("permalink_structure", "/%postname%/")
    named = {f"woocommerce_{name}": value for name, value in options.items()}
    return {"options": named | {"permalink_structure": pretty}, "rates": rates}


_SWEDEN = [
    {"rate": "19"},
    {"country": "DK", "rate": "25"},
    {"country": "SE", "rate": "0", "postcodes": ["98*"]},
    {"country": "SE", "rate": "25"},
    {"country": "SE", "rate": "12"},
    {"country": "DE", "rate": "7", "class": "reduced-rate"},
    {"country": "SE", "rate": "6", "class": "reduced-rate"},
]
_QUEBEC = [
    {"country": "CA", "rate": "5"},
    {"country": "CA", "state": "ON", "rate": "13"},
    {"country": "CA", "state": "QC", "rate": "9.975", "priority": 2},
    {"country": "CA", "rate": "1.5", "priority": 3, "compound": 1, "postcodes": ["H2*"]},
    {"rate": "2.5", "class": "reduced-rate", "cities": ["Montreal"]},
    {"rate": "3", "class": "reduced-rate", "priority": 2, "postcodes": ["H1A1A1...H3A1A1"]},
]

SETUPS = {
    "vat-added": _setup(_SWEDEN),
    "vat-included": _setup(
        _SWEDEN,
        prices_include_tax="yes",
        hide_out_of_stock_items="yes",
        permalinks={"product_base": "/butik/%product_cat%", "category_base": "butik/visa"},
    ),
    "whole-kronor": _setup(_SWEDEN, price_num_decimals="0", tax_display_shop="excl"),
    "compound": _setup(
        _QUEBEC,
        default_country="CA:QC",
        store_postcode="H2X 1Y4",
        store_city="Montreal",
        currency="CAD",
        tax_based_on="base",
        tax_round_at_subtotal="yes",
        permalinks={"product_base": "/shop", "category_base": "product-category"},
    ),
    "sales-tax": _setup(
        [{"country": "US", "state": "CA", "rate": "7.25"}],
        default_country="US:CA",
        store_postcode="94103",
        currency="USD",
        tax_display_shop="excl",
        tax_display_cart="excl",
    ),
    "no-tax": _setup(_SWEDEN, calc_taxes="no", permalink_structure=""),
}
