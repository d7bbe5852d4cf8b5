"""The sample store as a whole: its addresses, its carts, and the faults that close it."""

import re
import secrets
from collections.abc import Callable
from http.cookies import SimpleCookie

from kodybot.demo.server import Answer, Route, Seen, redirect
from kodybot.demo.shopify import apis, files, goods, theme
from kodybot.demo.shopify.faults import FAULTS, HARMLESS
from kodybot.demo.shopify.visit import Visit, as_json

_EVERYWHERE = {
    "down": Answer("<title>Something went wrong</title>", 500),
    "frozen": Answer("<title>This store is unavailable</title>", 402),
    "challenge": Answer("Verifying your connection", 429, {"cf-mitigated": "challenge"}),
    "rate-limited": Answer("local_rate_limited", 429, type="text/plain"),
    "rejected": Answer("Shopify Security Rejection", 430),
}
_AT_ONE_ADDRESS = {
    "home-error": ("/", 500),
    "product-gone": ("/products/skal", 404),
    "collection-error": ("/collections/dukning", 500),
    "list-error": ("/products.json", 500),
    "headless": ("/products.json", 404),
    "policy-missing": ("/policies/shipping-policy", 404),
    "robots-error": ("/robots.txt", 500),
    "feed-gone": ("/feed.xml", 404),
}


class Store:
    """`Site(store.routes)` serves it. `faults` may be changed at any time."""

    def __init__(self, *faults: str, products: int = 3, scheme: str = "http") -> None:
        if unknown := set(faults) - {*FAULTS, *HARMLESS}:
            raise ValueError(f"The sample store has no fault called {unknown.pop()}.")
        self.faults, self.scheme = set(faults), scheme
        self.products = goods.catalogue(products)
        self.carts: dict[str, int] = {}
        """The variant in each cart, by its token."""
        self.shop_pay = "https://shop-pay.invalid"
        self.routes: dict[str, Route] = {"*": self.answer}
        self._addresses: dict[str, Callable[..., Answer]] = {
            "GET /": theme.home,
            "GET /password": theme.password,
            "GET /(pages/om-oss|cart|account/login)": self._plain_page,
            f"GET /collections/({'|'.join(theme.COLLECTIONS)})": theme.collection,
            f"GET /policies/({'|'.join(theme.POLICIES)})": theme.policy,
            r"GET /products/([\w-]+)(\.js)?": self._product,
            r"GET (?:/collections/all)?/products\.json": apis.product_list,
            r"GET /meta\.json": apis.meta,
            r"GET /search/suggest\.json": apis.suggest,
            r"POST /api/\d{4}-\d\d/graphql\.json": apis.storefront,
            r"GET /\.well-known/ucp": apis.ucp_profile,
            "POST /api/ucp/mcp": apis.ucp_call,
            r"GET /robots\.txt": files.robots,
            r"GET /sitemap(\w*)\.xml": files.sitemap,
            r"GET /feed\.xml": files.feed,
            r"POST /cart/add\.js": self._add,
            "GET /checkout": self._to_checkout,
            r"GET /checkouts/cn/(\w+)/sv-se(/stock-problems)?": self._checkout,
        }

    def answer(self, seen: Seen) -> Answer | None:
        products = self.products
        if "sold-out" in self.faults:
            products = [product.changed(available=False) for product in products]
        visit = Visit(seen, f"{self.scheme}://{seen.headers['Host']}", self.faults, products)
        if "hangs-up" in self.faults:
            return None
        if failure := self._failure(visit):
            return failure
        request = f"{seen.method.replace('HEAD', 'GET')} {visit.path}"
        for shape, respond in self._addresses.items():
            if found := re.fullmatch(shape, request):
                answer = respond(visit, *found.groups(""))
                answer.delay = 3 if "slow" in self.faults and visit.path == "/" else 0
                return answer
        return self._not_found(visit)

    def _failure(self, visit: Visit) -> Answer | None:
        for fault in sorted(self.faults):
            if fault in _EVERYWHERE:
                return _EVERYWHERE[fault]
            if fault in _AT_ONE_ADDRESS and _AT_ONE_ADDRESS[fault][0] == visit.path:
                return Answer("<title>Fel</title>", _AT_ONE_ADDRESS[fault][1])
        if "password" not in self.faults or visit.path in ("/password", "/robots.txt"):
            return None
        if visit.path.endswith("graphql.json"):
            locked = {
                "message": "Online Store channel is locked.",
                "extensions": {"code": "BAD_REQUEST"},
            }
            return as_json({"errors": [locked]}, 400)
        return Answer(status=401) if visit.path.endswith(".json") else redirect("/password", 302)

    def _not_found(self, visit: Visit) -> Answer:
        return theme.page(visit, "Sidan finns inte", "", status=visit.unless("soft-404", 404, 200))

    def _plain_page(self, visit: Visit, _: str) -> Answer:
        return theme.page(visit, "Om oss", "<p>Två keramiker och en ugn.</p>")

    def _product(self, visit: Visit, handle: str, as_script: str) -> Answer:
        if not (product := next((p for p in visit.products if p.handle == handle), None)):
            return self._not_found(visit)
        if as_script:
            return as_json(goods.as_listed(product, visit.origin, in_cents=True))
        return theme.product(visit, product)

    def _add(self, visit: Visit) -> Answer:
        [line] = visit.posted["items"]
        variants = (each for product in visit.products for each in product.variants)
        variant = next((each for each in variants if each.id == line["id"]), None)
        if not variant or not variant.available or "cart-error" in self.faults:
            error = {"status": 422, "message": "Cart Error", "description": "Varan är slutsåld."}
            return as_json(error, 422)
        self.carts[token := secrets.token_hex(16)] = variant.id
        added = dict(id=variant.id, variant_id=variant.id, quantity=1, price=variant.cents)
        answer = as_json({"items": [added | {"key": f"{variant.id}:ab"}]})
        answer.headers = {"Set-Cookie": f"cart={token}; path=/; SameSite=Lax"}
        return answer

    def _to_checkout(self, visit: Visit) -> Answer:
        cookie = SimpleCookie(visit.seen.headers["Cookie"] or "").get("cart")
        if not cookie or cookie.value not in self.carts or "checkout-empty" in self.faults:
            return redirect("/cart", 302)
        own = f"/checkouts/cn/{cookie.value}/sv-se?_r={cookie.value}"
        shop_pay = f"{self.shop_pay}/checkout/7/cn/{cookie.value}/sv-se/shoppay?ur_back_url={own}"
        return redirect(visit.unless("shop-pay", own, shop_pay), 302)

    def _checkout(self, visit: Visit, token: str, problems: str) -> Answer:
        if "checkout-stock" in self.faults and not problems:
            return redirect(f"{visit.path}/stock-problems", 302)
        status = visit.unless("checkout-error", 200 if token in self.carts else 404, 500)
        return Answer(f'<title>Kassa</title><form action="{visit.path}"></form>', status)
