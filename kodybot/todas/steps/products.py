"""The product list, and a sample of product pages that rotates over the catalogue."""

from collections.abc import Iterable

from kodybot.parsing.shop_page import role_of
from kodybot.todas import offers, shopify
from kodybot.todas.audit import Survey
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


async def read_catalogue(survey: Survey, number: int = 1) -> bool:
    """Reads one page of the product list, and says whether it could."""
    url = survey.at(f"/products.json?limit={PAGE_SIZE}&page={number}")
    if not (response := await survey.get(url)):
        return False
    status, subject = response.status, survey.at("/products.json")
    products = shopify.product_list(parse(response.body)) if status == 200 else None
    if products is None:
        how = f"answered {responses.describe(status)}" if status != 200 else "is not a product list"
        if status >= 500 or (status == 200 and not responses.is_html(response)):
            survey.examine(Catalogue(subject, [], False, f"It {how}."))
        else:
            survey.skip(url, f"it {how}, as in a headless store", status)
        return False
    if survey.owns(response.url):
        survey.root = f"{origin_of(response.url)}/"
    survey.products = {product.handle: product for product in products}
    survey.has_all_products = number == 1 and len(products) < PAGE_SIZE
    survey.examine(Catalogue(subject, products, survey.has_all_products))
    return True


async def find_stock(survey: Survey) -> None:
    """Reads on in the product list until something is in stock."""
    for number in range(1, _PAGES_FOR_STOCK + 1):
        if not await read_catalogue(survey, number) or len(survey.products) < PAGE_SIZE:
            return
        if any(product.available for product in survey.products.values()):
            return


async def choose_sample(survey: Survey, most: int) -> None:
    """Takes the next products, so that every one has its turn however large the catalogue is."""
    number, start = survey.notes.get(note := f"{survey.task.name} catalogue", (1, 0))
    if not await read_catalogue(survey, number):
        return
    if number > 1 and not survey.products:
        number, start = 1, 0
        await read_catalogue(survey)
    products = list(survey.products.values())
    if survey.has_all_products:
        survey.sample = survey.next_of(f"{survey.task.name} products", products, most)
        return
    survey.sample = products[start : start + most]
    if start + most < len(products):
        survey.notes[note] = [number, start + most]
    else:
        has_more = len(products) >= PAGE_SIZE and number < LAST_PAGE
        survey.notes[note] = [number + 1 if has_more else 1, 0]


async def read_products(survey: Survey, most: int) -> None:
    """The sample, and pages with open findings. Without a product list, those the store lists."""
    urls = [survey.product_url(product) for product in survey.sample]
    if not survey.products:
        found = survey.listed.get("product") or [u for u in survey.links if role_of(u) == "product"]
        urls = survey.next_of(f"{survey.task.name} products", found, most)
    for url in dict.fromkeys((*urls, *reopened(survey, "product", urls, most))):
        await _read_product(survey, url, is_listed=url in urls)


def compare(survey: Survey, source: str, stated: Iterable[tuple[str, list[Variant]]]) -> None:
    """Holds what a source says of products, by handle, against the product list."""
    disagreements = 0
    for handle, variants in stated:
        if disagreements < MOST_DISAGREEMENTS and (listed := survey.products.get(handle)):
            before = len(survey.report.found)
            url = survey.product_url(listed)
            survey.examine(Statement(url, source, variants, listed, survey.currency))
            disagreements += len(survey.report.found) > before


async def _read_product(survey: Survey, url: str, is_listed: bool) -> None:
    if not (response := await survey.get(url)):
        return
    listed = survey.products.get(handle_in(url))
    if not listed and not survey.has_all_products:
        listed = await _one_product(survey, url)
    if response.status in responses.GONE and not (listed or is_listed):
        survey.report.close(url)
    elif (page := survey.read(url, response, "product")) and listed:
        if handle_in(page.final_url) != listed.handle:
            return
        for source, stated in (
            ("the structured data", offers.in_structured_data(page)),
            (THE_PAGE, offers.on_page(page, survey.currency)),
        ):
            survey.examine(Statement(url, source, stated, listed, survey.currency))


async def _one_product(survey: Survey, url: str) -> Product | None:
    response = await survey.get(f"{url.partition('?')[0].rstrip('/')}.js")
    if response and (product := shopify.read_product(parse(response.body), in_cents=True)):
        survey.products[product.handle] = product
        return product
    return None
