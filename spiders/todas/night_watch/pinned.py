"""The pages that are read every night, besides those whose turn it is."""

from collections.abc import Iterable

from kodybot.parsing.shop_page import role_of
from kodybot.storage.clients import Sites
from kodybot.storage.registry import MOST_PINNED, Entry
from kodybot.todas.audit import StoreAudit
from kodybot.todas.shopify import handle_in
from kodybot.web.urls import path_of


def advertised(sites: Sites) -> dict[str, list[str]]:
    """By site, the paths of the products and collections that registered adverts lead to."""
    paths: dict[str, list[str]] = {}
    for entry in sites.entries:
        if _leads_to_goods(entry):
            paths.setdefault(sites.of(entry.url), []).append(path_of(entry.url))
    return paths


def pinned_pages(audit: StoreAudit, adverts: Iterable[str]) -> list[str]:
    """Each as the rotation would spell it, so that a page has one address in findings."""

    def spelt(path: str) -> str:
        if product := audit.products.get(handle_in(path)):
            return audit.product_url(product)
        return audit.at(path.rstrip("/") if audit.products else path)

    return [*dict.fromkeys(map(spelt, (*audit.store.pinned, *adverts)))][: 2 * MOST_PINNED]


def _leads_to_goods(entry: Entry) -> bool:
    return entry.role == "advert" and role_of(entry.url) in ("product", "collection")
