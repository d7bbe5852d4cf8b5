"""The sample store as a whole: its addresses, its carts, and the faults that close it."""

import re
import secrets
from collections.abc import Callable
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from kodybot.demo.server import Answer, Route, Seen, redirect
from kodybot.demo.shopify import apis, files, goods, pages, product_page
from kodybot.demo.shopify.catalogue_changes import as_changed
from kodybot.demo.shopify.faults import EVERY_NAME
from kodybot.demo.shopify.themes import THEMES
from kodybot.demo.shopify.visit import Visit, as_json

_EVERYWHERE = {
    "down": Answer("<title>Something went wrong</title>", 500),
    "frozen": Answer("<title>This store is unavailable</title>", 402),
    "challenge": Answer("Verifying your connection", 429, {"cf-mitigated": "challenge"}),
    "rate-limited": Answer("local_rate_limited", 429, type="text/plain"),
    "rejected": Answer("Shopify Security Rejection", 430),
    "parked": Answer("<title>Parked</title><h1>This domain may be for sale</h1>"),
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
    "no-meta": ("/meta.json", 404),
}
_PRODUCT_PAGES = "/products/[^/.]+"
_IN_PLACE_OF: dict[str, tuple[str, Answer | None]] = {
    "maintenance": ("/", Answer("<title>Snart</title><h1>Vi bygger om. Välkommen åter!</h1>")),
    "home-white": ("/", Answer("")),
    "home-hijacked": ("/", Answer('<meta http-equiv="refresh" content="0;url=//prize.invalid/">')),
    "product-white": (_PRODUCT_PAGES, Answer("<html><head><title>Hallands Keramik</title>")),
    "product-as-text": (_PRODUCT_PAGES, Answer("<h1>Havsmugg</h1>", type="text/plain")),
    "product-to-home": (_PRODUCT_PAGES, redirect("/", 302)),
    "product-to-login": (_PRODUCT_PAGES, redirect("/account/login", 302)),
    "product-to-other": ("/products/havsmugg", redirect("/products/vas")),
    "product-loop": ("/products/havsmugg", redirect("/products/havsmugg")),
    "product-hangs-up": ("/products/havsmugg", None),
    "collection-to-home": ("/collections/dukning", redirect("/")),
    "one-renamed": ("/products/havsmugg", redirect("/products/havsmuggen")),
    "checkpoint": ("/checkout", redirect("/checkpoint?return_to=%2Fcheckout", 302)),
    "waiting-room": ("/checkout", redirect("/throttle/queue", 302)),
}
_ONCE = {"passing-errors": Answer(status=500), "passing-blanks": Answer("")}


class Store:
    """`Site(store.routes)` serves it. `faults` may be changed at any time."""

    def __init__(
        self, *faults: str, products: int = 3, scheme: str = "http", theme: str = "modern"
    ) -> None:
        if unknown := set(faults) - set(EVERY_NAME):
            raise ValueError(f"The sample store has no fault called {unknown.pop()}.")
        self.faults, self.scheme, self.theme = set(faults), scheme, theme
        self.products = goods.catalogue(products)
        self.carts: dict[str, int] = {}
        """The variant in each cart, by its token."""
        self._failed: set[str] = set()
        self.shop_pay = "https://shop-pay.invalid"
        self.routes: dict[str, Route] = {"*": self.answer}
        self._addresses: dict[str, Callable[..., Answer]] = {
            "GET /": pages.home,
            "GET /password": pages.password,
            "GET /(pages/om-oss|cart|account/login)": self._plain_page,
            "GET /pages/kopvillkor": pages.terms_page,
            r"GET /collections/([\w-]+)": pages.collection,
            r"GET /cdn/theme\.js": lambda _: Answer("void 0", type="text/javascript"),
            f"GET /policies/({'|'.join(pages.POLICIES)})": pages.policy,
            r"GET /products/([\w-]+)(\.js)?": self._product,
            r"GET (?:/collections/([\w-]+))?/products\.json": apis.product_list,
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
        names = list(THEMES)
        theme = names[(names.index(self.theme) + ("other-theme" in self.faults)) % len(names)]
        origin, products = (
            f"{self.scheme}://{seen.headers['Host']}",
            as_changed(self.products, self.faults),
        )
        visit = Visit(seen, origin, self.faults, products, THEMES[theme])
        if "hangs-up" in self.faults:
            return None
        for fault in sorted(self.faults & _IN_PLACE_OF.keys()):
            if re.fullmatch(_IN_PLACE_OF[fault][0], visit.path):
                return _IN_PLACE_OF[fault][1]
        if failure := self._failure(visit):
            return failure
        request = f"{seen.method.replace('HEAD', 'GET')} {visit.path}"
        request = re.sub(r" /(?:da|de|en|fi)/", " /", request)
        for shape, respond in self._addresses.items():
            if found := re.fullmatch(shape, request):
                answer = respond(visit, *found.groups(""))
                answer.delay = 3 if "slow" in self.faults and visit.path == "/" else 0
                return answer
        return pages.not_found(visit)

    def _failure(self, visit: Visit) -> Answer | None:
        for fault in sorted(self.faults):
            is_first = visit.path not in self._failed and visit.path != "/collections/all"
            if (
                fault in _ONCE
                and is_first
                and (fault == "passing-errors" or "/products/" in visit.path)
            ):
                self._failed.add(visit.path)
                return _ONCE[fault]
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

    def _plain_page(self, visit: Visit, _: str) -> Answer:
        return pages.page(visit, "Om oss", "<p>Två keramiker och en ugn.</p>")

    def _product(self, visit: Visit, handle: str, as_script: str) -> Answer:
        if not (product := next((p for p in visit.products if p.handle == handle), None)):
            return pages.not_found(visit)
        if as_script:
            data = goods.as_listed(visit.in_market("ajax", product), visit.origin, in_cents=True)
            return as_json(data | {"requires_selling_plan": self._needs_plan(product)})
        if product.id == 1 and "product-soft-404" in self.faults:
            return pages.not_found(visit, 200)
        return product_page.product(visit, product)

    def _needs_plan(self, product: goods.Product) -> bool:
        return "subscriptions" in self.faults and product.id != self.products[-1].id

    def _add(self, visit: Visit) -> Answer:
        [line] = visit.posted["items"]
        products = (visit.as_told_by("cart", p) for p in visit.products if not self._needs_plan(p))
        variants = (each for product in products for each in product.variants)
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
        back = urlencode({"ur_back_url": f"{visit.origin}{own}&skip_shop_pay=true"})
        shop_pay = f"{self.shop_pay}/checkout/7/cn/{cookie.value}/sv-se/shoppay?{back}"
        is_skipped = visit.query.get("skip_shop_pay") == "true" and "shop-pay" in self.faults
        hands_over = self.faults & {"shop-pay", "shop-pay-always"} and not is_skipped
        return redirect(shop_pay if hands_over else own, 302)

    def _checkout(self, visit: Visit, token: str, problems: str) -> Answer:
        if "checkout-stock" in self.faults and not problems:
            return redirect(f"{visit.path}/stock-problems", 302)
        status = visit.unless("checkout-error", 200 if token in self.carts else 404, 500)
        page = f'<title>Kassa</title><form action="{visit.path}"></form>'
        return Answer(visit.unless("checkout-blank", page), status)
