"""What the store says of itself, apart from its products."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kodybot.errors import Unread
from spiders.todas.migration.prices import Prices
from spiders.todas.migration.records import Address, TaxRate
from spiders.todas.migration.woocommerce import Api, Closed

_PREFIX = "woocommerce_"


@dataclass
class Settings:
    prices: Prices = field(default_factory=lambda: Prices({}))
    weight_unit: str = ""
    dimension_unit: str = ""
    hides_sold_out: bool = False
    is_coming_soon: bool = False


async def read_settings(api: Api, weight_unit: str | None, add_tax: bool | None) -> Settings:
    """What the store will not tell is left empty. A passing failure stops the run."""
    options: dict[str, str] = {}
    rates: list[TaxRate] = []
    with suppress(Closed):
        options = await _group(api, "general")
    if options.get("calc_taxes") == "yes":
        try:
            options |= await _group(api, "tax")
            rates = await _rates(api)
        except Closed as closed:
            if add_tax is not False and options.get("prices_include_tax") != "yes":
                reason = f"the store's tax rates are needed, unless -a add_tax=no: {closed}"
                raise Unread(reason, closed.status) from None
    coming_soon = await _answer(api, "wc-admin/options", options=f"{_PREFIX}coming_soon")
    return Settings(
        Prices(options, rates, add_tax),
        weight_unit or await _one(api, "weight_unit"),
        await _one(api, "dimension_unit"),
        await _one(api, "hide_out_of_stock_items") == "yes",
        coming_soon.get(f"{_PREFIX}coming_soon") == "yes",
    )


async def category_addresses(api: Api) -> dict[int, str]:
    """Security plugins often close the first of the two places that tell them."""
    for route, query in (
        ("wp/v2/product_cat", {}),
        ("wc/store/v1/products/categories", {"orderby": "slug", "hide_empty": "false"}),
    ):
        with suppress(Unread):
            found, _ = await api.all(Address, route, **query)
            if addresses := {
                each.id: url for each in found if (url := each.link or each.permalink)
            }:
                return addresses
    return {}


async def _group(api: Api, name: str) -> dict[str, str]:
    listed, _ = await api.get(f"wc/v3/settings/{name}", _fields="id,value")
    if not isinstance(listed, list):
        raise Closed(f"the {name} settings are not a list")
    pairs = ((each.get("id"), each.get("value")) for each in listed if isinstance(each, dict))
    return {str(name).removeprefix(_PREFIX): str(value) for name, value in pairs}


async def _rates(api: Api) -> list[TaxRate]:
    rates, total = await api.all(TaxRate, "wc/v3/taxes")
    if len(rates) != total:
        raise Closed(f"{len(rates)} of {total} could be read")
    return rates


async def _one(api: Api, name: str) -> str:
    return str((await _answer(api, f"wc/v3/settings/products/{_PREFIX}{name}")).get("value") or "")


async def _answer(api: Api, route: str, **query: str) -> dict[str, Any]:
    with suppress(Closed):
        answer, _ = await api.get(route, **query)
        if isinstance(answer, dict):
            return answer
    return {}
