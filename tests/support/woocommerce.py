"""A stand-in for WooCommerce's REST API, version 3."""

import json
import re
from base64 import b64encode
from urllib.parse import parse_qsl

from kodybot.demo.server import Answer

KEY, SECRET = "ck_KEYMARKER", "cs_SECRETMARKER"
BASIC = b64encode(f"{KEY}:{SECRET}".encode()).decode()
KEYS = {"WOOCOMMERCE_CONSUMER_KEY": KEY, "WOOCOMMERCE_CONSUMER_SECRET": SECRET}


def product(number, **changes):
    return {
        "id": number,
        "name": f"Mugg {number}",
        "slug": f"mugg-{number}",
        "permalink": f"/produkt/mugg-{number}/",
        "type": "simple",
        "status": "publish",
        "description": "<p>Blå</p>",
        "short_description": "",
        "sku": f"M{number}",
        "price": "149",
        "regular_price": "149",
        "sale_price": "",
        "manage_stock": False,
        "stock_quantity": None,
        "stock_status": "instock",
        "backorders": "no",
        "weight": "0.3",
        "categories": [{"id": 2, "name": "Koppar", "slug": "koppar"}],
        "tags": [],
        "images": [{"src": f"https://s.example/{number}.jpg", "alt": ""}],
        "attributes": [],
        "variations": [],
    } | changes


def variable(number, **options):
    attributes = [{"name": n, "variation": True, "options": o} for n, o in options.items()]
    return product(number, type="variable", regular_price="", attributes=attributes)


def variation(number, options, **changes):
    attributes = [{"name": name, "option": option} for name, option in options.items()]
    record = {"id": number, "sku": f"V{number}", "price": "99", "regular_price": "99"}
    return record | {"image": None, "attributes": attributes} | changes


class WooCommerce:
    def __init__(self, products, variations=None, pretty=True, strips_header=False):
        self.products, self.variations = products, variations or {}
        self.pretty, self.strips_header = pretty, strips_header
        self.categories = [
            {"id": 1, "name": "Kök", "slug": "kok", "parent": 0, "image": None},
            {"id": 2, "name": "Koppar", "slug": "koppar", "parent": 1, "image": {"src": "k.jpg"}},
        ]
        self.fault = lambda route, page: None
        """May return an answer in place of the right one."""

    def __call__(self, seen):
        path, _, query = seen.path.partition("?")
        asked = dict(parse_qsl(query))
        route = path.partition("/wp-json")[2] if self.pretty else asked.get("rest_route")
        if not route:
            return Answer("<title>Butiken</title>", 200 if path == "/" else 404)
        route, page = route.removeprefix("/wc/v3/"), int(asked.get("page", 1))
        header = None if self.strips_header else seen.headers["Authorization"]
        in_query = (asked.get("consumer_key"), asked.get("consumer_secret")) == (KEY, SECRET)
        if header != f"Basic {BASIC}" and not in_query:
            return _error(
                f"woocommerce_rest_{'authentication_error' if header else 'cannot_view'}", 401
            )
        if answer := self.fault(route, page):
            return answer
        if route == "settings/products/woocommerce_weight_unit":
            return _json({"id": "woocommerce_weight_unit", "value": "kg"})
        records = {"products": self.products, "products/categories": self.categories}.get(route)
        if found := re.fullmatch(r"products/(\d+)/variations", route):
            records = self.variations.get(int(found[1]), [])
        if records is None:
            return _error("rest_no_route", 404)
        if (size := int(asked.get("per_page", 10))) > 100:
            return _error("rest_invalid_param", 400)
        totals = {"X-WP-Total": str(len(records)), "X-WP-TotalPages": str(-(-len(records) // size))}
        return _json(records[(page - 1) * size : page * size], headers=totals)


def _json(data, status=200, headers=None):
    return Answer(json.dumps(data), status, headers or {}, "application/json; charset=UTF-8")


def _error(code, status):
    return _json({"code": code, "message": "Tyvärr.", "data": {"status": status}}, status)
