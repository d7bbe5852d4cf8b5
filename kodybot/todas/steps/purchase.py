"""The test purchase: one item into the cart, and checkout opened. Nothing more.

The cart's cookie lives in `_Cart` alone, and no address from here is quoted anywhere, as they
carry the checkout's token.
"""

import json
import re

from scrapy.http import Response

from kodybot.errors import DownloadFailed, Unread
from kodybot.policy import MAX_REDIRECTS, Redirects
from kodybot.todas.audit import AUDIT, StoreAudit
from kodybot.todas.checks.channels import Purchase
from kodybot.todas.shopify import Product, Variant
from kodybot.utils.loose_json import dig, objects, parse, text
from kodybot.web import responses
from kodybot.web.urls import origin_of, path_of

TEST_PURCHASE = AUDIT.but(
    word="Nattvakt kassaprov",
    redirects=Redirects.NONE,
    post_paths=r"/cart/add\.js",
    extra_headers=("Cookie",),
    ledger_query=False,
)

_LOCALE = r"(?:/[a-z]{2}(?:-[a-zA-Z]{2})?)?"
# The only shapes that are followed, as the ledger knows where their token is.
_FOLLOWED = re.compile(
    rf"{_LOCALE}/checkout/?|(?:/\d+)?/checkouts/(?:cn?/[^/]+|[^/]{{16,}})(?:/[a-zA-Z_-]{{2,16}})*/?"
).fullmatch
_DEAD_ENDS = {
    rf"{_LOCALE}(?:/cart)?/?": "sends the customer back to the cart or the home page",
    r".*/stock[-_]problems/?": "ends at the page for stock problems",
    r".*/password": "ends at the password page",
    r".*/(?:account/login|authentication/.*)": "demands a login first",
}


async def buy(audit: StoreAudit) -> None:
    if audit.store.status != "connected":
        return
    url = audit.at("/cart/add.js")
    if not (choice := _choose(audit)):
        audit.skip(url, "no product is known to be in stock, so there was nothing to add")
        return
    product, variant = choice
    cart, purchase = _Cart(audit), Purchase(audit.store.url, "cart")
    try:
        if not (failure := await cart.add(url, variant)):
            audit.examine(purchase)
            purchase.last_step, url = "checkout", audit.at("/checkout")
            failure = await cart.open_checkout(url)
    except Unread as unread:
        if not isinstance(unread, DownloadFailed):
            audit.skip(url, unread.reason, unread.status)
            return
        failure = f"{path_of(url)} failed: {unread.reason}"
    item = f"{product.title[:100]} (variant {variant.id})"
    purchase.failure = failure and f"With {item}, {failure}."
    audit.examine(purchase)


def _choose(audit: StoreAudit) -> tuple[Product, Variant] | None:
    """Preferably one that costs something: a free gift may not be sold alone."""
    choices = (
        (product, variant)
        for product in audit.products.values()
        for variant in product.variants
        if variant.available and variant.id.isdecimal()
    )
    return min(choices, key=lambda choice: not choice[1].price, default=None)


class _Cart:
    """Each step returns what went wrong, or nothing. It raises `Unread` if we were refused."""

    def __init__(self, audit: StoreAudit) -> None:
        self._survey = audit
        self._cookies: dict[str, str] = {}

    async def add(self, url: str, variant: Variant) -> str:
        body = json.dumps({"items": [{"id": int(variant.id), "quantity": 1}]})
        response = await self._send(url, "POST", body)
        if response.status in responses.REDIRECTS:
            raise Unread("it redirects; `sites set --host` adds a host", response.status)
        if response.status != 200:
            return f"/cart/add.js answered {responses.describe(response.status)}"
        answer = parse(response.body)
        added = objects(dig(answer, "items")) or objects(answer)
        if not any(variant.id in (text(e.get("variant_id")), text(e.get("id"))) for e in added):
            return "/cart/add.js answered 200, but without the item"
        return ""

    async def open_checkout(self, url: str) -> str:
        for _ in range(MAX_REDIRECTS):
            response = await self._send(url)
            if 200 <= response.status < 300:
                return ""
            if not (target := responses.location(response)):
                return f"checkout answered {responses.describe(response.status)}"
            path, is_elsewhere = path_of(target), origin_of(target) != origin_of(url)
            for shape, ending in _DEAD_ENDS.items():
                if re.fullmatch(shape, path) and not (is_elsewhere and path == "/"):
                    return f"checkout {ending}"
            if is_elsewhere or not _FOLLOWED(path):
                is_checkout = is_elsewhere or "checkout" in path
                return "" if is_checkout else "/checkout leads to a page that is not a checkout"
            url = target
        return "checkout redirects without end"

    async def _send(self, url: str, method: str = "GET", body: str = "") -> Response:
        headers = {"Content-Type": "application/json"} if body else {}
        if self._cookies:
            headers["Cookie"] = "; ".join(self._cookies.values())
        response = await self._survey.fetch(
            url, TEST_PURCHASE, method=method, body=body, headers=headers
        )
        if refusal := responses.refusal(response):
            raise Unread(refusal, response.status)
        for line in response.headers.getlist("Set-Cookie")[:50]:
            if found := re.match(r"([\w.~-]+)=[ -:<-~]*", line.decode("latin-1")):
                self._cookies[found[1]] = found[0]
        return response
