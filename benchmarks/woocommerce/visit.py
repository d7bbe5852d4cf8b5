"""What a visitor gets from the store's pages and its cart. None of kodybot's code is used."""

import json
import re
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from itertools import product as combinations
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.woocommerce.server import Store

_BATCH = 25


@dataclass
class Offer:
    price: Decimal
    before: Decimal | None
    in_stock: bool
    order: dict[str, Any]
    """What to put in the cart."""
    paid: Decimal | None = None


@dataclass
class ProductPage:
    title: str
    text: str
    offers: dict[frozenset[tuple[str, str]], Offer] = field(default_factory=dict)


def product_page(store: Store, id_: int, url: str, decimals: int) -> ProductPage | None:
    page = _open(store, url)
    if not (page and (summary := page.css_first(".summary"))):
        return None
    texts = page.css("#tab-description > :not(h2), .summary [class*=short-description]")
    found = ProductPage(
        summary.css_first("h1").text(), " ".join(each.text(separator=" ") for each in texts)
    )
    if form := summary.css_first("form.variations_form"):
        found.offers = _variations(form, decimals)
    elif amounts := [_figure(each) for each in summary.css("p.price bdi")]:
        in_stock = bool(summary.css_first("button[name=add-to-cart]"))
        before = amounts[0] if summary.css_first("p.price del") else None
        found.offers[frozenset()] = Offer(amounts[-1], before, in_stock, {"id": id_})
    return found


def category_page(store: Store, url: str) -> set[int]:
    page = _open(store, url)
    assert page, f"{url} is no page"
    classes = " ".join(each.attributes["class"] for each in page.css("ul.products > li"))
    return set(map(int, re.findall(r"\bpost-(\d+)", classes)))


def pay(store: Store, offers: list[Offer], with_tax: bool) -> None:
    """Notes what the cart charges for each, and its price before a sale."""
    for start in range(0, len(offers), _BATCH // 2):
        some = offers[start : start + _BATCH // 2]
        requests = []
        for offer in some:
            requests.append({"path": "/wc/store/v1/cart/add-item", "body": offer.order})
            requests.append({"path": "/wc/store/v1/cart/items", "method": "DELETE"})
        body = json.dumps({"requests": requests}).encode()
        headers = {"Content-Type": "application/json"}
        answer = store.ask("/?rest_route=/wc/store/v1/batch", "POST", headers, body)
        for offer, cart in zip(some, json.loads(answer.body)["responses"][::2], strict=True):
            assert cart["status"] == 201, (offer, cart["body"])
            [item] = cart["body"]["items"]
            totals = cart["body"]["totals"]
            unit = 10 ** totals["currency_minor_unit"]
            offer.paid = Decimal(totals["total_price" if with_tax else "total_items"]) / unit
            offer.before = offer.before and Decimal(item["prices"]["regular_price"]) / unit


def _open(store: Store, url: str) -> LexborHTMLParser | None:
    answer = store.ask(url.removeprefix(store.url))
    assert answer.status in (200, 404), (url, answer.status)
    return LexborHTMLParser(answer.body) if answer.status == 200 else None


def _figure(node: LexborNode) -> Decimal:
    return Decimal(re.sub(r"[^\d,]", "", node.text()).replace(",", "."))


def _variations(form: LexborNode, decimals: int) -> dict[frozenset[tuple[str, str]], Offer]:
    """For each choice in the lists, the first variation that fits, as the page's script picks."""
    variations = json.loads(form.attributes["data-product_variations"])
    lists = [
        [
            (row.css_first("select").attributes["name"], value, row.css_first("label").text(), each.text())
            for each in row.css("option")
            if (value := each.attributes["value"])
        ]
        for row in form.css("table.variations tr")
    ]  # fmt: skip
    offers = {}
    for choice in combinations(*lists):
        for each in variations:
            if all(each["attributes"].get(key, "") in ("", value) for key, value, *_ in choice):
                picked = [{"attribute": key, "value": value} for key, value, *_ in choice]
                price, before = (
                    Decimal(str(each[name])).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
                    for name in ("display_price", "display_regular_price")
                )
                offers[frozenset((name, text) for *_, name, text in choice)] = Offer(
                    price,
                    before if before > price else None,
                    each["is_in_stock"],
                    {"id": each["variation_id"], "variation": picked},
                )
                break
    return offers
