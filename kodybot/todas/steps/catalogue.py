"""The product list."""

from kodybot.todas import shopify
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.store import Catalogue
from kodybot.todas.shopify import Product
from kodybot.utils.loose_json import parse
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.urls import origin_of

PAGE_SIZE, LAST_PAGE = 250, 100

_PAGES_FOR_STOCK = 20


async def read_catalogue(audit: StoreAudit, most_pages: int = 1, until_stock: bool = False) -> None:
    """Leaves what was read before in place if the list cannot be read now."""
    products: dict[str, Product] = {}
    catalogue = Catalogue(audit.at("/products.json"), [], False)
    for number in range(1, most_pages + 1):
        if (page := await _read_page(audit, catalogue, number)) is None:
            break
        count = len(products)
        products |= {product.handle: product for product in page}
        catalogue.is_whole = len(page) < PAGE_SIZE or len(products) == count
        if catalogue.is_whole or (until_stock and any(product.available for product in page)):
            break
    else:
        catalogue.is_long = most_pages >= _PAGES_FOR_STOCK
    if products or catalogue.is_whole:
        audit.products, audit.has_all_products = products, catalogue.is_whole
        catalogue.products = list(products.values())
    if products or catalogue.is_whole or catalogue.failure:
        audit.examine(catalogue)


async def find_stock(audit: StoreAudit) -> None:
    """Reads on in the product list until something is in stock."""
    await audit.twice(lambda: read_catalogue(audit, _PAGES_FOR_STOCK, until_stock=True))


async def _read_page(audit: StoreAudit, catalogue: Catalogue, number: int) -> list[Product] | None:
    url = audit.market.pinned(audit.at(f"/products.json?limit={PAGE_SIZE}&page={number}"))
    if not (response := await audit.get(url)):
        catalogue.failure = audit.failures.get(url, "")
        return None
    status = response.status
    products = shopify.product_list(parse(response.body)) if status == 200 else None
    if products is None:
        how = (
            phrase(f"answered {responses.describe(status)}")
            if status != 200
            else phrase("is not a product list")
        )
        if status >= 500 or (status == 200 and not responses.is_html(response)):
            catalogue.failure = f"It {how}."
        else:
            audit.skip(url, f"it {how}, as in a headless store", status)
    elif audit.owns(response.url):
        audit.root = f"{origin_of(response.url)}/"
    return products
