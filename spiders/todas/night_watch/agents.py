"""What apps and AI agents use: search suggestions, the Storefront API and UCP. All read-only."""

import json
import re
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import Response

from kodybot.policy import Redirects
from kodybot.todas import offers
from kodybot.todas.audit import SURVEY, Survey
from kodybot.todas.checks.channels import Service, StorefrontApi, Suggestions, UcpCall, UcpProfile
from kodybot.todas.shopify import Product, handle_in
from kodybot.todas.steps.products import compare
from kodybot.utils.loose_json import dig, objects, parse, text
from kodybot.web import responses
from kodybot.web.urls import host_of, resolve

STOREFRONT = "/api/2026-10/graphql.json"
QUERIES = SURVEY.but(
    word="Nattvakt", redirects=Redirects.NONE, post_paths=r"/api/[\d-]+/graphql\.json|.*/mcp/?"
)
READ_ONLY_TOOLS = frozenset({"search_catalog"})
"""The same endpoint can complete a checkout."""

_SUGGESTIONS = 10
_LISTED_AT_ONCE = 50
_FIELDS = (
    "handle availableForSale priceRange{minVariantPrice{amount currencyCode}} "
    "variants(first:10){nodes{id availableForSale price{amount currencyCode}}}"
)
_STORE_AT_FAULT = ("ACCESS_DENIED", "SHOP_INACTIVE", "INTERNAL_SERVER_ERROR", "BAD_REQUEST")
_OUR_PROFILE = re.compile("invalid_profile_url|profile_(?:unreachable|malformed)|version_unsup")


async def try_search(survey: Survey) -> None:
    """A second product is tried, as one may be hidden from search on purpose."""
    search, missed = Suggestions(survey.at("/search/suggest.json")), []
    for product in _known_products(survey)[:2]:
        wanted = {"resources[type]": "product", "resources[limit]": _SUGGESTIONS}
        url = f"{search.url}?{urlencode({'q': product.title[:100], **wanted}, quote_via=quote)}"
        if not (response := await survey.get(url)):
            return
        if response.status in (417, 422):
            survey.skip(search.url, "the store does not offer this search", response.status)
            return
        results = dig(_answer(survey, search, response), "resources", "results", "products")
        if search.failure or any(_is(product, each) for each in objects(results)):
            survey.examine(search)
            return
        if len(objects(results)) >= _SUGGESTIONS:
            return
        missed.append(f"“{product.title[:100]}”")
    if missed:
        search.failure = f"Searching for {' and '.join(missed)} does not suggest that product."
        survey.examine(search)


async def try_storefront_api(survey: Survey) -> None:
    api = StorefrontApi(survey.at(STOREFRONT))
    if not (response := await _post(survey, api.url, {"query": _query(survey)})):
        return
    body = parse(response.body)
    errors = objects(dig(body, "errors"))
    codes = [text(dig(error, "extensions", "code"), 40) for error in errors]
    stated = offers.in_storefront(data) if isinstance(data := dig(body, "data"), dict) else {}
    if code := next((code for code in codes if code in _STORE_AT_FAULT), None):
        api.failure = f"It answered {response.status} with the error {code}."
    elif errors and not stated and response.status < 500 and response.status != 402:
        survey.skip(api.url, "it throttled or did not accept our query", response.status)
        return
    elif _answer(survey, api, response) is not None and not stated and survey.products:
        api.failure = "It knows none of the products in /products.json."
    survey.examine(api)
    compare(survey, "the Storefront API", stated.items())


async def try_ucp(survey: Survey, agent_profile: str) -> None:
    profile = UcpProfile(survey.at("/.well-known/ucp"))
    if not (response := await survey.get(profile.url, QUERIES)):
        return
    profile.document = _answer(survey, profile, response)
    caching = responses.header(response, "Cache-Control").lower()
    if "public" in caching and (age := re.search(r"max-age=(\d{1,9})", caching)):
        profile.cache_seconds = int(age[1])
    survey.examine(profile)
    if not (endpoint := _endpoint(profile.document, profile.url)):
        return
    host = host_of(endpoint)
    if survey.owns(endpoint) or (host == survey.myshopify_host and host.endswith(".myshopify.com")):
        await _call_catalogue(survey, endpoint, agent_profile)
    else:
        survey.skip(endpoint, "it is not on one of the store's hosts; `sites set --host` adds one")


async def _call_catalogue(survey: Survey, endpoint: str, agent_profile: str) -> None:
    call = UcpCall(survey.at("/.well-known/ucp"))
    meta = {"meta": {"ucp-agent": {"profile": agent_profile}}} if agent_profile else {}
    result = await _rpc(survey, call, endpoint, "tools/list", {"arguments": meta} if meta else {})
    if result is not None:
        tools = {text(tool.get("name")) for tool in objects(dig(result, "tools"))}
        if "search_catalog" not in tools:
            call.failure = "The endpoint does not offer search_catalog."
        elif agent_profile and (products := _known_products(survey)):
            catalog = {"query": products[0].title[:100], "pagination": {"limit": _SUGGESTIONS}}
            params = {"name": "search_catalog", "arguments": {**meta, "catalog": catalog}}
            result = await _rpc(survey, call, endpoint, "tools/call", params)
            if result is not None:
                _read_search(survey, call, result)
    if result is not None or call.failure:
        survey.examine(call)


async def _rpc(
    survey: Survey, call: UcpCall, endpoint: str, method: str, params: dict[str, Any]
) -> Any:
    assert method == "tools/list" or params["name"] in READ_ONLY_TOOLS
    message = {"jsonrpc": "2.0", "id": 1, "method": method} | ({"params": params} if params else {})
    if not (response := await _post(survey, endpoint, message)):
        return None
    body = parse(response.body)
    if _OUR_PROFILE.match(text(dig(body, "error", "data", "code"))):
        reason = "it wants an agent profile that it can read; KODYBOT_UCP_PROFILE names one"
        survey.skip(endpoint, reason, response.status)
    elif response.status != 200:
        call.failure = f"{method} answered {responses.describe(response.status)}."
    elif not isinstance(result := dig(body, "result"), dict) or result.get("isError"):
        call.failure = (
            f"{method} gave no result. {text(dig(body, 'error', 'message'), 100)}".strip()
        )
    else:
        return result
    return None


def _read_search(survey: Survey, call: UcpCall, result: dict[str, Any]) -> None:
    texts = [each["text"] for each in objects(result.get("content")) if text(each.get("text"))]
    content = result.get("structuredContent") or parse(str(texts[0]) if texts else "")
    if not (found := objects(dig(content, "products"))):
        call.failure = "search_catalog finds nothing for the name of a product in stock."
    for each in found[:_SUGGESTIONS]:
        same = [product for product in survey.products.values() if _is(product, each)]
        if len(same) == 1:
            compare(survey, "UCP", [(same[0].handle, offers.in_ucp(each))])


def _endpoint(document: Any, base: str) -> str | None:
    for service in objects(dig(document, "ucp", "services", "dev.ucp.shopping")):
        current = service.get("endpoint") if service.get("transport") == "mcp" else None
        if address := text(current or dig(service, "mcp", "endpoint"), 2048):
            return resolve(address, base)
    return None


def _query(survey: Survey) -> str:
    if len(survey.products) <= _LISTED_AT_ONCE or not survey.sample:
        wanted = f"products(first:{_LISTED_AT_ONCE}){{nodes{{{_FIELDS}}}}}"
    else:
        flagged = (handle_in(each.url) for each in survey.earlier if "Storefront" in each.about)
        handles = [*dict.fromkeys((*(product.handle for product in survey.sample), *flagged))]
        wanted = f"products(first:1){{nodes{{{_FIELDS}}}}} " + " ".join(
            f"p{number}:product(handle:{json.dumps(handle)}){{{_FIELDS}}}"
            for number, handle in enumerate(handles[:_LISTED_AT_ONCE])
        )
    return f"{{shop{{name}} {wanted}}}"


def _known_products(survey: Survey) -> list[Product]:
    """Those with an open finding from UCP come first, so that it can be resolved."""
    flagged = (handle_in(each.url) for each in survey.earlier if each.about == "UCP")
    handles = (*flagged, *(product.handle for product in survey.sample), *survey.products)
    products = filter(None, map(survey.products.get, dict.fromkeys(handles)))
    return [product for product in products if product.available and product.title]


def _is(product: Product, result: dict[str, Any]) -> bool:
    handle = text(result.get("handle")) or handle_in(text(result.get("url"), 2048))
    return handle == product.handle if handle else text(result.get("title")) == product.title


async def _post(survey: Survey, url: str, message: dict[str, Any]) -> Response | None:
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    return await survey.get(url, QUERIES, method="POST", headers=headers, body=json.dumps(message))


def _answer(survey: Survey, service: Service, response: Response) -> Any:
    """The JSON in an answer. Without any, the service's failure says why."""
    note = f"offers {type(service).__name__}"
    if response.status != 200:
        service.failure = f"It answered {responses.describe(response.status)}."
        service.never_seen = response.status in responses.GONE and note not in survey.notes
    elif not isinstance(data := parse(response.body), dict):
        service.failure = "Its answer is not a JSON object."
    else:
        survey.notes[note] = True
        return data
    return None
