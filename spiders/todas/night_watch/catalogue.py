"""The whole product list against the last healthy night's, and the pages to read tonight.

Figures are kept under ids and digests. A fault never becomes the norm, unless it is muted.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from kodybot.parsing.money import plain
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks import catalogue as checks
from kodybot.todas.checks.catalogue import Currencies, PriceChange, Priced, Size, Sizes
from kodybot.todas.shopify import Product, handle_in
from kodybot.todas.steps.catalogue import LAST_PAGE, PAGE_SIZE, read_catalogue
from kodybot.todas.store_notes import digest

READ_WHOLE, IN_ROTATION, MOST_CHANGED = 30, 10, 10

_MOST_REPORTED = 1000
_WEEK = 7 * 86400

Prices = dict[str, str]
"""By variant: its price, and after a space its compare-at price if that is higher."""


class Changes(NamedTuple):
    new: list[str]
    """Handles, as are the others."""
    repriced: list[str]
    edited: list[str]


def expected_products(audit: StoreAudit) -> int:
    """By what the store says, or else by last night."""
    return min(audit.stated_products or len(audit.notes.get("prices", ())), LAST_PAGE * PAGE_SIZE)


async def watch_catalogue(audit: StoreAudit) -> Changes:
    await read_catalogue(audit, LAST_PAGE)
    if audit.has_all_products:
        _compare_size(audit)
    changes = _compare_prices(audit)
    if audit.products:
        last = audit.notes.get("last edit")
        products = audit.products.values()
        changes.edited.extend(p.handle for p in products if last and p.updated > last)
        audit.notes["last edit"] = max(product.updated for product in products)
    return changes


def choose_sample(audit: StoreAudit, changes: Changes) -> None:
    """All of a small store. Else some from every part of the list in turn, and what has changed."""
    products = list(audit.products.values())
    step = 1 if len(products) <= READ_WHOLE else -(-len(products) // IN_ROTATION)
    [start] = audit.next_of(f"{audit.task.name} products", list(range(step)), 1)
    sample = {product.handle: product for product in products[start::step]}
    changed = dict.fromkeys((*changes.repriced, *changes.new, *changes.edited))
    extra = [audit.products[handle] for handle in changed if handle not in sample][:MOST_CHANGED]
    if not any(product.available for product in sample.values()):
        extra += [product for product in products if product.available][:2]
    audit.sample = list((sample | {product.handle: product for product in extra}).values())


def _compare_size(audit: StoreAudit) -> None:
    """With the week's best, so that a loss is seen even if it is spread over several nights."""
    products, now = audit.products.values(), audit.task.runtime.now()
    url, tonight = (
        audit.at("/products.json"),
        Size(len(products), sum(p.available for p in products)),
    )
    week = [each for each in audit.notes.get("sizes", ()) if not _is_accepted(audit, url)]
    before = [Size(*each[1:]) for each in week] or [tonight]
    sizes = Sizes(url, tonight, max(before), max(before, key=lambda size: size.share_in_stock))
    audit.examine(sizes)
    audit.has_lost_products = sizes.has_shrunk
    if tonight.in_stock and not (sizes.has_shrunk or sizes.has_sold_out):
        recent = [each for each in week if now - each[0] < _WEEK and Size(*each[1:]) != tonight]
        audit.notes["sizes"] = [*recent[-20:], [now, *tonight]]


def _compare_prices(audit: StoreAudit) -> Changes:
    market = [audit.market.own, audit.market.shown]
    before: dict[str, Prices] = audit.notes.get("prices", {})
    is_same_market = audit.notes.get("prices in", market) == market
    products = audit.products.values()
    for_sale = [product for product in products if product.available]
    free = sum(not any(product.prices) and bool(product.prices) for product in for_sale)
    most_are_free = free >= 3 and free * 2 > len(for_sale)
    checked = {each.id for each in checks.PRICES}
    flagged = {handle_in(each.url): each.url for each in audit.earlier if each.check in checked}
    changes, reported = Changes([], [], []), 0
    # A list that has lost most of its products may get them back.
    is_complete = audit.has_all_products and len(products) * 2 > len(before)
    after = {} if is_complete else dict(before)
    for product in products:
        old, now = before.get(key := digest(product.handle)), _prices(product)
        after[key] = now
        if old == now and product.handle not in flagged:
            continue
        if old != now and before:
            (changes.repriced if old else changes.new).append(product.handle)
        url = audit.product_url(product)
        priced = Priced(
            url, product.title, [*_changes(product, old)], most_are_free, is_same_market
        )
        is_wrong = bool(priced.zeroed or priced.slipped)
        if is_wrong and not _is_accepted(audit, url):
            after[key] = old or {}
        reported += is_wrong
        if product.handle in flagged or (is_wrong and reported <= _MOST_REPORTED):
            audit.examine(priced)
    for handle in flagged.keys() - audit.products.keys() if audit.has_all_products else ():
        audit.report.close(flagged[handle], checks.PRICES)
    if products:
        audit.notes |= {"prices": after, "prices in": market}
        _compare_currency(audit, bool(before) and len(changes.repriced) * 2 < len(products))
    return changes


def _compare_currency(audit: StoreAudit, has_same_figures: bool) -> None:
    if now := audit.market.own:
        url = audit.at("/meta.json")
        currencies = Currencies(url, audit.notes.get("currency", ""), now, has_same_figures)
        audit.examine(currencies)
        if not currencies.is_unconverted or _is_accepted(audit, url):
            audit.notes["currency"] = now


def _prices(product: Product) -> Prices:
    return {
        each.id: plain(each.price)
        + (f" {plain(each.former)}" if each.former and each.former > each.price else "")
        for each in product.variants
        if each.price is not None
    }


def _changes(product: Product, old: Prices | None) -> Iterator[PriceChange]:
    """A new variant may be a free sample. If all are new, after an import, the old ones count."""
    before = {id_: [*map(Decimal, said.split())] for id_, said in (old or {}).items()}
    is_remade = before.keys().isdisjoint(each.id for each in product.variants)
    any_old = sorted(price for prices in before.values() for price in prices) if is_remade else []
    for variant in product.variants:
        if variant.price is not None:
            prices = before.get(variant.id, any_old)
            yield PriceChange(variant, *((prices[0], prices[-1]) if prices else (None, None)))


def _is_accepted(audit: StoreAudit, url: str) -> bool:
    checked = {each.id for each in checks.CHANGES}
    return any(each.url == url and each.check in checked for each in audit.muted)
