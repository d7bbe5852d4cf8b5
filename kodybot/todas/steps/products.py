"""The product list, and a sample of product pages that rotates over the catalogue."""

from collections.abc import Iterable

from kodybot.parsing.shop_page import role_of
from kodybot.todas import offers, shopify
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.prices import THE_PAGE, Statement
from kodybot.todas.checks.store import Catalogue
from kodybot.todas.shopify import Product, Variant, handle_in
from kodybot.todas.steps.pages import reopened
from kodybot.utils.loose_json import parse
from kodybot.web import responses
from kodybot.web.urls import origin_of

PAGE_SIZE, LAST_PAGE = 250, 100
MOST_DISAGREEMENTS = 25
"""Products for each source and visit. Beyond that the fault is the source's, and has been shown."""

_PAGES_FOR_STOCK = 4


async def read_catalogue(audit: StoreAudit, number: int = 1) -> bool:
    """Reads one page of the product list, and says whether it could."""
    url = audit.at(f"/products.json?limit={PAGE_SIZE}&page={number}")
    if not (response := await audit.get(url)):
        return False
    status, subject = response.status, audit.at("/products.json")
    products = shopify.product_list(parse(response.body)) if status == 200 else None
    if products is None:
        how = f"answered {responses.describe(status)}" if status != 200 else "is not a product list"
        if status >= 500 or (status == 200 and not responses.is_html(response)):
            audit.examine(Catalogue(subject, [], False, f"It {how}."))
        else:
            audit.skip(url, f"it {how}, as in a headless store", status)
        return False
    if audit.owns(response.url):
        audit.root = f"{origin_of(response.url)}/"
    audit.products = {product.handle: product for product in products}
    audit.has_all_products = number == 1 and len(products) < PAGE_SIZE
    audit.examine(Catalogue(subject, products, audit.has_all_products))
    return True


async def find_stock(audit: StoreAudit) -> None:
    """Reads on in the product list until something is in stock."""
    for number in range(1, _PAGES_FOR_STOCK + 1):
        if not await read_catalogue(audit, number) or len(audit.products) < PAGE_SIZE:
            return
        if any(product.available for product in audit.products.values()):
            return


async def choose_sample(audit: StoreAudit, most: int) -> None:
    """Takes the next products, so that every one has its turn however large the catalogue is."""
    number, start = audit.notes.get(note := f"{audit.task.name} catalogue", (1, 0))
    if not await read_catalogue(audit, number):
        return
    if number > 1 and not audit.products:
        number, start = 1, 0
        await read_catalogue(audit)
    products = list(audit.products.values())
    if audit.has_all_products:
        audit.sample = audit.next_of(f"{audit.task.name} products", products, most)
        return
    audit.sample = products[start : start + most]
    if start + most < len(products):
        audit.notes[note] = [number, start + most]
    else:
        has_more = len(products) >= PAGE_SIZE and number < LAST_PAGE
        audit.notes[note] = [number + 1 if has_more else 1, 0]


async def read_products(audit: StoreAudit, most: int) -> None:
    """The sample, and pages with open findings. Without a product list, those the store lists."""
    urls = [audit.product_url(product) for product in audit.sample]
    if not audit.products:
        found = audit.listed.get("product") or [u for u in audit.links if role_of(u) == "product"]
        urls = audit.next_of(f"{audit.task.name} products", found, most)
    for url in dict.fromkeys((*urls, *reopened(audit, "product", urls, most))):
        await _read_product(audit, url, is_listed=url in urls)


def compare(audit: StoreAudit, source: str, stated: Iterable[tuple[str, list[Variant]]]) -> None:
    """Holds what a source says of products, by handle, against the product list."""
    disagreements = 0
    for handle, variants in stated:
        if disagreements < MOST_DISAGREEMENTS and (listed := audit.products.get(handle)):
            before = len(audit.report.found)
            url = audit.product_url(listed)
            audit.examine(Statement(url, source, variants, listed, audit.currency))
            disagreements += len(audit.report.found) > before


async def _read_product(audit: StoreAudit, url: str, is_listed: bool) -> None:
    if not (response := await audit.get(url)):
        return
    listed = audit.products.get(handle_in(url))
    if not listed and not audit.has_all_products:
        listed = await _one_product(audit, url)
    if response.status in responses.GONE and not (listed or is_listed):
        audit.report.close(url)
    elif (page := audit.read(url, response, "product")) and listed:
        if handle_in(page.final_url) != listed.handle:
            return
        for source, stated in (
            ("the structured data", offers.in_structured_data(page)),
            (THE_PAGE, offers.on_page(page, audit.currency)),
        ):
            audit.examine(Statement(url, source, stated, listed, audit.currency))


async def _one_product(audit: StoreAudit, url: str) -> Product | None:
    response = await audit.get(f"{url.partition('?')[0].rstrip('/')}.js")
    if response and (product := shopify.read_product(parse(response.body), in_cents=True)):
        audit.products[product.handle] = product
        return product
    return None
