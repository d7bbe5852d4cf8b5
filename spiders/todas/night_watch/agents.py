"""What apps and AI agents use: search suggestions, the Storefront API and UCP. All read-only."""

import json
import re
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import Response

from kodybot.policy import Redirects
from kodybot.todas import offers
from kodybot.todas.audit import AUDIT, StoreAudit
from kodybot.todas.checks.channels import Service, StorefrontApi, Suggestions, UcpCall, UcpProfile
from kodybot.todas.shopify import Product, handle_in
from kodybot.todas.steps.products import compare
from kodybot.utils.loose_json import dig, objects, parse, text
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.urls import host_of, resolve

STOREFRONT = "/api/2026-10/graphql.json"
QUERIES = AUDIT.but(
    word="Nattvakt", redirects=Redirects.NONE, post_paths=r"/api/[\d-]+/graphql\.json|.*/mcp/?"
)
READ_ONLY_TOOLS = frozenset({"search_catalog"})
"""The same endpoint can complete a checkout."""

_API = phrase("the Storefront API")
_SUGGESTIONS = 10
_LISTED_AT_ONCE = 50
_FIELDS = (
    "handle availableForSale priceRange{minVariantPrice{amount currencyCode}} "
    "variants(first:10){nodes{id availableForSale price{amount currencyCode}}}"
)
_STORE_AT_FAULT = ("ACCESS_DENIED", "SHOP_INACTIVE", "INTERNAL_SERVER_ERROR", "BAD_REQUEST")
_OUR_PROFILE = re.compile("invalid_profile_url|profile_(?:unreachable|malformed)|version_unsup")


async def try_search(audit: StoreAudit) -> None:
    """A second product is tried, as one may be hidden from search on purpose."""
    search, missed = Suggestions(audit.at("/search/suggest.json")), []
    for product in _known_products(audit)[:2]:
        wanted = {"resources[type]": "product", "resources[limit]": _SUGGESTIONS}
        url = f"{search.url}?{urlencode({'q': product.title[:100], **wanted}, quote_via=quote)}"
        if not (response := await audit.get(url)):
            _examine_silence(audit, search, url)
            return
        if response.status in (417, 422):
            audit.skip(search.url, "the store does not offer this search", response.status)
            return
        results = dig(_answer(audit, search, response), "resources", "results", "products")
        if search.failure or any(_is(product, each) for each in objects(results)):
            audit.examine(search)
            return
        if len(objects(results)) >= _SUGGESTIONS:
            return
        missed.append(f"“{product.title[:100]}”")
    if missed:
        products = phrase(" and ").join(missed)
        search.failure = f"Searching for {products} does not suggest that product."
        audit.examine(search)


async def try_storefront_api(audit: StoreAudit) -> None:
    api = StorefrontApi(audit.at(STOREFRONT))
    if not (response := await _post(audit, api.url, {"query": _query(audit)})):
        _examine_silence(audit, api, api.url)
        return
    body = parse(response.body)
    errors = objects(dig(body, "errors"))
    codes = [text(dig(error, "extensions", "code"), 40) for error in errors]
    stated = offers.in_storefront(data) if isinstance(data := dig(body, "data"), dict) else {}
    if code := next((code for code in codes if code in _STORE_AT_FAULT), None):
        api.failure = f"It answered {response.status} with the error {code}."
    elif errors and not stated and response.status < 500 and response.status != 402:
        audit.skip(api.url, "it throttled or did not accept our query", response.status)
        return
    elif _answer(audit, api, response) is not None and not stated and audit.products:
        api.failure = "It knows none of the products in /products.json."
    audit.examine(api)
    compare(audit, _API, stated.items())


async def try_ucp(audit: StoreAudit, agent_profile: str) -> None:
    profile = UcpProfile(audit.at("/.well-known/ucp"))
    if not (response := await audit.get(profile.url, QUERIES)):
        _examine_silence(audit, profile, profile.url)
        return
    profile.document = _answer(audit, profile, response)
    caching = responses.header(response, "Cache-Control").lower()
    if "public" in caching and (age := re.search(r"max-age=(\d{1,9})", caching)):
        profile.cache_seconds = int(age[1])
    audit.examine(profile)
    if not (endpoint := _endpoint(profile.document, profile.url)):
        return
    host = host_of(endpoint)
    if audit.owns(endpoint) or (host == audit.myshopify_host and host.endswith(".myshopify.com")):
        await _call_catalogue(audit, endpoint, agent_profile)
    else:
        audit.skip(endpoint, "it is not on one of the store's hosts; `sites set --host` adds one")


async def _call_catalogue(audit: StoreAudit, endpoint: str, agent_profile: str) -> None:
    call = UcpCall(audit.at("/.well-known/ucp"))
    meta = {"meta": {"ucp-agent": {"profile": agent_profile}}} if agent_profile else {}
    result = await _rpc(audit, call, endpoint, "tools/list", {"arguments": meta} if meta else {})
    if result is not None:
        tools = {text(tool.get("name")) for tool in objects(dig(result, "tools"))}
        if "search_catalog" not in tools:
            call.failure = "The endpoint does not offer search_catalog."
        elif agent_profile and (products := _known_products(audit)):
            catalog = {"query": products[0].title[:100], "pagination": {"limit": _SUGGESTIONS}}
            params = {"name": "search_catalog", "arguments": {**meta, "catalog": catalog}}
            result = await _rpc(audit, call, endpoint, "tools/call", params)
            if result is not None:
                _read_search(audit, call, result)
    if result is not None or call.failure:
        audit.examine(call)


async def _rpc(
    audit: StoreAudit, call: UcpCall, endpoint: str, method: str, params: dict[str, Any]
) -> Any:
    assert method == "tools/list" or params["name"] in READ_ONLY_TOOLS
    message = {"jsonrpc": "2.0", "id": 1, "method": method} | ({"params": params} if params else {})
    if not (response := await _post(audit, endpoint, message)):
        call.failure = audit.failures.get(endpoint, "")
        return None
    body = parse(response.body)
    if _OUR_PROFILE.match(text(dig(body, "error", "data", "code"))):
        reason = "it wants an agent profile that it can read; KODYBOT_UCP_PROFILE names one"
        audit.skip(endpoint, reason, response.status)
    elif response.status != 200:
        call.failure = f"{method} answered {responses.describe(response.status)}."
    elif not isinstance(result := dig(body, "result"), dict) or result.get("isError"):
        call.failure = f"{method} gave no result."
        if said := text(dig(body, "error", "message"), 100):
            call.failure += f" “{said}”"
    else:
        return result
    return None


def _read_search(audit: StoreAudit, call: UcpCall, result: dict[str, Any]) -> None:
    texts = [each["text"] for each in objects(result.get("content")) if text(each.get("text"))]
    content = result.get("structuredContent") or parse(str(texts[0]) if texts else "")
    if not (found := objects(dig(content, "products"))):
        call.failure = "search_catalog finds nothing for the name of a product in stock."
    for each in found[:_SUGGESTIONS]:
        same = [product for product in audit.products.values() if _is(product, each)]
        if len(same) == 1:
            compare(audit, "UCP", [(same[0].handle, offers.in_ucp(each))])


def _endpoint(document: Any, base: str) -> str | None:
    for service in objects(dig(document, "ucp", "services", "dev.ucp.shopping")):
        current = service.get("endpoint") if service.get("transport") == "mcp" else None
        if address := text(current or dig(service, "mcp", "endpoint"), 2048):
            return resolve(address, base)
    return None


def _query(audit: StoreAudit) -> str:
    if len(audit.products) <= _LISTED_AT_ONCE or not audit.sample:
        wanted = f"products(first:{_LISTED_AT_ONCE}){{nodes{{{_FIELDS}}}}}"
    else:
        flagged = (handle_in(each.url) for each in audit.earlier if each.about == _API)
        handles = [*dict.fromkeys((*(product.handle for product in audit.sample), *flagged))]
        wanted = f"products(first:1){{nodes{{{_FIELDS}}}}} " + " ".join(
            f"p{number}:product(handle:{json.dumps(handle)}){{{_FIELDS}}}"
            for number, handle in enumerate(handles[:_LISTED_AT_ONCE])
        )
    return f"{{shop{{name}} {wanted}}}"


def _known_products(audit: StoreAudit) -> list[Product]:
    """Those with an open finding from UCP come first, so that it can be resolved."""
    flagged = (handle_in(each.url) for each in audit.earlier if each.about == "UCP")
    handles = (*flagged, *(product.handle for product in audit.sample), *audit.products)
    products = filter(None, map(audit.products.get, dict.fromkeys(handles)))
    return [product for product in products if product.available and product.title]


def _is(product: Product, result: dict[str, Any]) -> bool:
    handle = text(result.get("handle")) or handle_in(text(result.get("url"), 2048))
    return handle == product.handle if handle else text(result.get("title")) == product.title


async def _post(audit: StoreAudit, url: str, message: dict[str, Any]) -> Response | None:
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    return await audit.get(url, QUERIES, method="POST", headers=headers, body=json.dumps(message))


def _examine_silence(audit: StoreAudit, service: Service, url: str) -> None:
    if url in audit.failures:
        service.failure = audit.failures[url]
        audit.examine(service)


def _answer(audit: StoreAudit, service: Service, response: Response) -> Any:
    """The JSON in an answer. Without any, the service's failure says why."""
    note = f"offers {type(service).__name__}"
    if response.status != 200:
        service.failure = f"It answered {responses.describe(response.status)}."
        service.never_seen = response.status in responses.GONE and note not in audit.notes
    elif not isinstance(data := parse(response.body), dict):
        service.failure = "Its answer is not a JSON object."
    else:
        audit.notes[note] = True
        return data
    return None
