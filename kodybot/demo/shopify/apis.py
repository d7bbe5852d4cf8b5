"""The sample store's product list, search suggestions, Storefront API and UCP."""

import re

from kodybot.demo.server import Answer, redirect
from kodybot.demo.shopify import goods
from kodybot.demo.shopify.goods import Json, Product
from kodybot.demo.shopify.pages import NAME
from kodybot.demo.shopify.visit import Visit, as_json

_VERSION = "2026-08-25"


def product_list(visit: Visit, collection: str) -> Answer:
    limit, page = min(int(visit.query.get("limit", 30)), 250), int(visit.query.get("page", 1))
    if page * limit > 25_000:
        return as_json({"errors": "Page * Limit exceeds the 25000 limit."}, 400)
    chosen = visit.products_in(collection or "all")[(page - 1) * limit : page * limit]
    listed = (visit.in_market("list", each) for each in chosen)
    return as_json({"products": [goods.as_listed(each, visit.origin) for each in listed]})


def meta(visit: Visit) -> Answer:
    shop: Json = dict(id=7, name=NAME, country="SE", ships_to_countries=["SE", "NO"])
    shop["currency"] = visit.own_currency
    return as_json(shop | {"published_products_count": len(visit.products)})


def suggest(visit: Visit) -> Answer:
    limit = int(visit.query.get("resources[limit]", 10))
    if "q" not in visit.query or not 1 <= limit <= 10:
        return as_json({"status": "422", "message": "Invalid parameter error"}, 422)
    found = [
        dict(
            id=each.id, title=each.title, handle=each.handle, url=f"/products/{each.handle}?_pos=1"
        )
        for each in visit.unless("search-empty", _matching(visit, visit.query["q"]), [])
    ]
    return as_json({"resources": {"results": {"products": found[:limit]}}})


def storefront(visit: Visit) -> Answer:
    for fault, code in (("api-error", "INTERNAL_SERVER_ERROR"), ("api-throttled", "THROTTLED")):
        if fault in visit.faults:
            return as_json({"errors": [{"message": "Try again.", "extensions": {"code": code}}]})
    query = visit.posted["query"]
    told = {each.handle: visit.as_told_by("api", each) for each in visit.products}
    data: Json = {"shop": {"name": NAME}}
    if first := re.search(r"products\(first: ?(\d+)", query):
        data["products"] = {"nodes": [*map(goods.as_storefront, [*told.values()][: int(first[1])])]}
    for alias, handle in re.findall(r'(\w+): ?product\(handle: ?"([^"]+)"', query):
        data[alias] = goods.as_storefront(told[handle]) if handle in told else None
    return as_json({"data": data})


def ucp_profile(visit: Visit) -> Answer:
    if "ucp-redirect" in visit.faults:
        return redirect("/ucp.json")
    service = dict(version=_VERSION, transport="mcp", endpoint=f"{visit.origin}/api/ucp/mcp")
    search = {"version": _VERSION, "schema": f"{visit.origin}/catalog.json"}
    profile = {
        "version": _VERSION,
        "services": {"dev.ucp.shopping": [service]},
        "capabilities": {"dev.ucp.shopping.catalog.search": [search]},
    } | visit.unless("ucp-invalid", {"payment_handlers": {}}, {})
    caching = visit.unless("ucp-uncached", "public, max-age=60", "no-store")
    answer = as_json({"ucp": profile})
    answer.headers = {"Cache-Control": caching}
    return answer


def ucp_call(visit: Visit) -> Answer:
    call = visit.posted
    reply = {"jsonrpc": "2.0", "id": call["id"]}
    if "ucp-error" in visit.faults:
        return as_json(reply | {"error": {"code": -32603, "message": "Internal error"}})
    if call["method"] == "tools/list":
        tools = [{"name": name} for name in ("search_catalog", "create_cart", "complete_checkout")]
        return as_json(reply | {"result": {"tools": tools}})
    arguments = call["params"]["arguments"]
    if "ucp-agent" not in arguments.get("meta", {}):
        error = dict(
            code=-32001, message="UCP discovery failed", data={"code": "invalid_profile_url"}
        )
        return as_json(reply | {"error": error}, 422)
    found = _matching(visit, arguments["catalog"]["query"])
    products = [goods.as_ucp(visit.as_told_by("ucp", each)) for each in found]
    content = {"ucp": {"version": _VERSION}, "products": products}
    return as_json(reply | {"result": {"structuredContent": content}})


def _matching(visit: Visit, words: str) -> list[Product]:
    return [each for each in visit.products if words.lower() in each.title.lower()]
