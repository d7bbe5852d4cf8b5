"""The test purchase: one item into the cart, and checkout opened. Nothing more.

The cart's cookie lives in `_Cart` alone, and no address from here is quoted anywhere, as they
carry the checkout's token.
"""

import json
import re
from functools import partial
from typing import Any, Literal
from urllib.parse import parse_qsl

from scrapy.http import Response

from kodybot.errors import Ending, NotSent, Unread
from kodybot.policy import MAX_REDIRECTS, Redirects
from kodybot.todas.audit import AUDIT, StoreAudit
from kodybot.todas.checks.catalogue import SLIP
from kodybot.todas.checks.channels import Purchase
from kodybot.todas.checks.prices import Statement
from kodybot.todas.reader import how
from kodybot.todas.shopify import Product, Variant, from_cents, handle_in
from kodybot.utils.loose_json import dig, objects, parse, text
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.urls import origin_of, path_of, resolve

TEST_PURCHASE = AUDIT.but(
    word="Nattvakt kassaprov",
    purpose="the test purchase",
    redirects=Redirects.NONE,
    post_paths=r"/cart/add\.js",
    extra_headers=("Cookie",),
    ledger_query=False,
)

_MOST_REFUSED, _MOST_TRIED = 4, 10
THE_CART, _AGREES = phrase("the cart"), "cart has the listed price"
_HAS_PAGE = "checkout has a page"
_LOCALE = r"(?:/[a-z]{2}(?:-[a-zA-Z]{2})?)?"
# The only shapes that are followed, as the ledger knows where their token is.
_FOLLOWED = re.compile(
    rf"{_LOCALE}/checkout/?|(?:/\d+)?/checkouts/(?:cn?/[^/]+|[^/]{{16,}})(?:/[a-zA-Z_-]{{2,16}})*/?"
).fullmatch
_WAITING_ROOM = re.compile(r".*/(?:checkpoint|challenge|throttle/queue|queue)/?").fullmatch
_DEAD_ENDS = {
    rf"{_LOCALE}(?:/cart)?/?": phrase("sends the customer back to the cart or the home page"),
    r".*/stock[-_]problems/?": phrase("ends at the page for stock problems"),
    r".*/password": phrase("ends at the password page"),
    r".*/(?:account/login|authentication/.*)": phrase("demands a login first"),
}


async def buy(audit: StoreAudit) -> None:
    if audit.store.status != "connected":
        return
    cart = _Cart(audit)
    try:
        if await cart.fill():
            await audit.twice(cart.open_checkout)
    except Unread as unread:
        if cart.url in audit.failures:
            cart.report(f"{path_of(cart.url)} {how(unread)}")
        else:
            audit.skip(cart.url, unread.reason, unread.status)


def _choices(audit: StoreAudit) -> list[tuple[Product, Variant]]:
    """From all over the list, as neighbours are sold alike. A free gift is the last choice."""
    flagged = {handle_in(each.url) for each in audit.earlier if each.about == THE_CART}
    choices = [
        (product, min(variants, key=lambda variant: not variant.price))
        for product in audit.products.values()
        if (variants := [v for v in product.variants if v.available and v.id.isdecimal()])
    ]
    choices = [choice for choice in choices if choice[1].price] or choices
    spread = choices[:: max(1, len(choices) // _MOST_REFUSED)]
    ordered = (*(each for each in choices if each[0].handle in flagged), *spread, *choices[::-1])
    return list({choice[0].handle: choice for choice in ordered}.values())[:_MOST_TRIED]


class _Cart:
    """Its steps raise `Unread` if we were refused, or no answer came."""

    def __init__(self, audit: StoreAudit) -> None:
        self._audit = audit
        self._cookies: dict[str, str] = {}
        self._item = ""
        self._may_hold_item = False
        self._step: Literal["cart", "checkout"] = "cart"
        self.url = audit.at("/cart/add.js")
        """That of the step that it is at."""

    def report(self, failure: str) -> None:
        evidence = failure and f"With {self._item}, {failure}."
        self._audit.examine(Purchase(self._audit.store.url, self._step, evidence))

    async def fill(self) -> bool:
        """A healthy cart refuses what is not sold singly, so others are tried until one goes in."""
        if not (choices := _choices(self._audit)):
            raise Unread("no product is known to be in stock, so there was nothing to add")
        refused: list[tuple[Product, Variant]] = []
        for choice in choices:
            if not (failure := await self._add(*choice)) or self._is_final():
                break
            if await self._is_sold_singly(choice[0]):
                refused.append(choice)
            if len(refused) == _MOST_REFUSED:
                break
        if failure and not self._is_final():
            if not refused:
                raise Unread("what is in stock is sold only by subscription or several at a time")
            await self._audit.pause()
            failure = await self._add(*refused[0])
        self.report(failure)
        return not failure

    async def open_checkout(self) -> None:
        self._step, self.url = "checkout", self._audit.at("/checkout")
        # Shop Pay would take over on another host, and hide whether the store's own checkout works.
        self.report(await self._follow(f"{self.url}?skip_shop_pay=true"))

    def _is_final(self) -> bool:
        return self._may_hold_item or self.url in self._audit.failures

    async def _add(self, product: Product, variant: Variant) -> str:
        self._item = phrase(f"{product.title[:100]} (variant {variant.id})")
        body = json.dumps({"items": [{"id": int(variant.id), "quantity": 1}]})
        response = await self._audit.confirm(self.url, lambda: self._post(body))
        if response.status in responses.REDIRECTS:
            raise Unread("it redirects; `sites set --host` adds a host", response.status)
        if response.status != 200:
            return phrase(f"/cart/add.js {how(response)}")
        answer = parse(response.body)
        added = objects(dig(answer, "items")) or objects(answer)
        for line in added:
            if variant.id in (text(line.get("variant_id")), text(line.get("id"))):
                self._compare_price(product, variant, line)
                return ""
        self._may_hold_item = any("id" in line for line in added)
        return phrase("/cart/add.js answered 200, but without the item")

    async def _post(self, body: str) -> Response:
        """Without an answer from the store itself, the item may have been added all the same."""
        if self._may_hold_item:
            raise NotSent("a cart gets one item")
        try:
            response = await self._send(self.url, "POST", body)
        except Unread as unread:
            self._may_hold_item = not unread.unseen
            raise
        self._may_hold_item = response.status > 500
        return response

    async def _is_sold_singly(self, product: Product) -> bool:
        response = await self._audit.get(f"{self._audit.product_url(product)}.js")
        data = parse(response.body) if response else None
        variants = objects(dig(data, "variants"))
        least = (text(dig(each, "quantity_rule", "min")) for each in variants)
        by_plan = any(dig(each, "requires_selling_plan") is True for each in (data, *variants))
        return not by_plan and all(number in ("", "1") for number in least)

    def _compare_price(self, product: Product, variant: Variant, line: dict[str, Any]) -> None:
        """Only once the two have agreed, as an app or a tax rule may always set them apart."""
        audit, market = self._audit, self._audit.market
        price = from_cents(line.get("original_price", line.get("price")), market.listed)
        if price is None or not variant.price or market.shown not in ("", market.listed):
            return
        is_discounted = variant.price / SLIP < price < variant.price
        if price == variant.price:
            audit.notes[_AGREES] = True
        if _AGREES in audit.notes:
            stated = [variant if is_discounted else variant._replace(price=price)]
            url = audit.product_url(product)
            audit.examine(Statement(url, THE_CART, stated, product, market.listed))

    async def _follow(self, url: str) -> str:
        was_handed_over = False
        for _ in range(MAX_REDIRECTS):
            response = await self._audit.confirm(self.url, partial(self._send, url))
            if 200 <= response.status < 300:
                if response.body.strip():
                    self._audit.notes[_HAS_PAGE] = True
                elif _HAS_PAGE in self._audit.notes:
                    return phrase("checkout is a blank page")
                return ""
            if not (target := responses.location(response)):
                return (
                    ""
                    if was_handed_over and response.status < 500
                    else phrase(f"checkout {how(response)}")
                )
            path, is_elsewhere = path_of(target), origin_of(target) != origin_of(url)
            if _WAITING_ROOM(path):
                raise Unread("robots are held at a captcha or in a queue before checkout")
            for shape, ending in _DEAD_ENDS.items():
                if re.fullmatch(shape, path) and not (is_elsewhere and path == "/"):
                    return phrase(f"checkout {ending}")
            if is_elsewhere and not was_handed_over and (own := _way_back(target, url)):
                target, was_handed_over = own, True
            elif is_elsewhere or not _FOLLOWED(path):
                is_checkout = is_elsewhere or "checkout" in path
                return (
                    ""
                    if is_checkout
                    else phrase("/checkout leads to a page that is not a checkout")
                )
            url = target
        return phrase("checkout redirects without end")

    async def _send(self, url: str, method: str = "GET", body: str = "") -> Response:
        headers = {"Content-Type": "application/json"} if body else {}
        if self._cookies:
            headers["Cookie"] = "; ".join(self._cookies.values())
        response = await self._audit.ask(
            url, TEST_PURCHASE, method=method, body=body, headers=headers
        )
        if responses.ending(response) is Ending.REFUSED:
            raise responses.unread(response)
        for line in response.headers.getlist("Set-Cookie")[:50]:
            if found := re.match(r"([\w.~-]+)=[ -:<-~]*", line.decode("latin-1")):
                self._cookies[found[1]] = found[0]
        return response


def _way_back(hand_over: str, url: str) -> str | None:
    """The store's own checkout, which the address at Shop Pay names."""
    own = resolve(dict(parse_qsl(hand_over.partition("?")[2])).get("ur_back_url"), url)
    return own if own and origin_of(own) == origin_of(url) and _FOLLOWED(path_of(own)) else None
