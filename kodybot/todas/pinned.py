"""The pages of a store that the operator has named: best sellers, and where adverts lead."""

from collections.abc import Iterable, Mapping

from kodybot.parsing.shop_page import role_of
from kodybot.storage.clients import Sites
from kodybot.storage.registry import MOST_PINNED, Entry
from kodybot.todas.shopify import Product, handle_in
from kodybot.web.urls import path_of


def advertised(sites: Sites) -> dict[str, list[str]]:
    """By site, the paths of the products and collections that registered adverts lead to."""
    paths: dict[str, list[str]] = {}
    for entry in sites.entries:
        if _leads_to_goods(entry):
            paths.setdefault(sites.of(entry.url), []).append(path_of(entry.url))
    return paths


def spelt(paths: Iterable[str], products: Mapping[str, Product]) -> list[str]:
    """Each as the rotation would spell it, so that a page has one address in findings."""

    def spelling(path: str) -> str:
        if product := products.get(handle_in(path)):
            return product.path
        return path.rstrip("/") if products else path

    return [*dict.fromkeys(map(spelling, paths))][: 2 * MOST_PINNED]


def _leads_to_goods(entry: Entry) -> bool:
    return entry.role == "advert" and role_of(entry.url) in ("product", "collection")
