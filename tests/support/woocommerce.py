"""A stand-in for WooCommerce's APIs, which answers as version 10.9.1 on WordPress 7.1 does."""

import json
import re
from base64 import b64encode
from urllib.parse import parse_qsl

from kodybot.demo.server import Answer

KEY, SECRET = "ck_KEYMARKER", "cs_SECRETMARKER"
BASIC = b64encode(f"{KEY}:{SECRET}".encode()).decode()
KEYS = {"WOOCOMMERCE_CONSUMER_KEY": KEY, "WOOCOMMERCE_CONSUMER_SECRET": SECRET}
_ADDRESS_FIELDS = {"/wp/v2/product_cat": "link", "/wc/store/v1/products/categories": "permalink"}


def product(number, **changes):
    return {
        "id": number,
        "name": f"Mugg {number}",
        "slug": f"mugg-{number}",
        "permalink": f"/produkt/mugg-{number}/",
        "type": "simple",
        "status": "publish",
        "post_password": "",
        "catalog_visibility": "visible",
        "tax_status": "taxable",
        "tax_class": "",
        "meta_data": [],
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
        self.category_base = "produkt-kategori"
        self.settings = {
            "general": {"default_country": "SE", "currency": "SEK", "calc_taxes": "no"},
            "tax": {"prices_include_tax": "no", "tax_display_shop": "excl"},
            "products": {"weight_unit": "kg", "hide_out_of_stock_items": "no"},
        }
        self.taxes, self.terms = [], {}
        self.typed = {}
        """By id: the fields that are different with `context=edit`."""
        self.to_visitors = {}
        """By id: the fields that a plugin changes for a visitor, or None if it hides the product."""
        self.fault = lambda route, page: None
        """May return an answer in place of the right one."""

    def __call__(self, seen):
        path, _, query = seen.path.partition("?")
        asked = dict(parse_qsl(query))
        route = path.partition("/wp-json")[2] if self.pretty else asked.get("rest_route")
        if not route:
            return Answer("<title>Butiken</title>", 200 if path == "/" else 404)
        header = None if self.strips_header else seen.headers["Authorization"]
        in_query = (asked.get("consumer_key"), asked.get("consumer_secret")) == (KEY, SECRET)
        is_owner = (header == f"Basic {BASIC}" or in_query) and "wp-json/wc" in seen.path
        if route.startswith(("/wc/v3/", "/wc-admin/")) and not is_owner:
            return _error(
                f"woocommerce_rest_{'authentication_error' if header else 'cannot_view'}", 401
            )
        route, page = route.removeprefix("/wc/v3/"), int(asked.get("page", 1))
        if answer := self.fault(route, page):
            return answer
        if route == "/wc-admin/options":
            return _json({"woocommerce_coming_soon": "no"})
        if found := re.fullmatch(r"settings/(\w+)(?:/(\w+))?", route):
            group = self.settings.get(found[1], {}).items()
            listed = [{"id": f"woocommerce_{name}", "value": value} for name, value in group]
            answer = next((s for s in listed if s["id"] == found[2]), None) if found[2] else listed
            return _json(answer) if answer else _error("rest_setting_setting_invalid", 404)
        if (records := self._records(route, asked, is_owner)) is None:
            return _error("rest_no_route", 404)
        no_such_order = route == "/wc/store/v1/products/categories" and asked.get("orderby") == "id"
        if (size := int(asked.get("per_page", 10))) > 100 or no_such_order:
            return _error("rest_invalid_param", 400)
        totals = {"X-WP-Total": str(len(records)), "X-WP-TotalPages": str(-(-len(records) // size))}
        records = records[(page - 1) * size : page * size]
        if "_fields" in asked:
            fields = asked["_fields"].split(",")
            records = [{name: each[name] for name in fields if name in each} for each in records]
        return _json(records, headers=totals)

    def _records(self, route, asked, is_owner):
        products = self.products
        if "include" in asked:
            wanted = set(map(int, asked["include"].split(",")))
            products = [each for each in products if each["id"] in wanted]
        if found := re.fullmatch(r"products/(\d+)/variations", route):
            return self.variations.get(int(found[1]), [])
        if found := re.fullmatch(r"products/attributes/(\d+)/terms", route):
            return self.terms.get(int(found[1]))
        if route == "products" and asked.get("context") == "edit":
            return [each | self.typed.get(each["id"], {}) for each in products]
        if route == "/wc/store/v1/products":
            hides = self.settings["products"]["hide_out_of_stock_items"] == "yes"
            if only := asked.get("stock_status", "instock" if hides else ""):
                products = [each for each in products if each["stock_status"] == only]
            changes = {} if is_owner else self.to_visitors
            shown = ((each, changes.get(each["id"], {})) for each in products)
            return [
                p | change for p, change in shown if p["status"] == "publish" and change is not None
            ]
        if name := _ADDRESS_FIELDS.get(route):
            return [{"id": each["id"], name: self._address(each)} for each in self.categories]
        lists = {"products": products, "products/categories": self.categories, "taxes": self.taxes}
        return lists.get(route)

    def _address(self, category):
        parent = next((each for each in self.categories if each["id"] == category["parent"]), None)
        return (
            f"{self._address(parent) if parent else f'/{self.category_base}/'}{category['slug']}/"
        )


def _json(data, status=200, headers=None):
    return Answer(json.dumps(data), status, headers or {}, "application/json; charset=UTF-8")


def _error(code, status):
    return _json({"code": code, "message": "Tyvärr.", "data": {"status": status}}, status)
