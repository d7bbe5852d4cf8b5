"""Checks of the other ways into a store: feeds, search, the APIs for agents, and the checkout."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.utils.loose_json import dig, text
from kodybot.utils.phrases import phrase
from kodybot.web import ucp_agent


@dataclass
class Feed:
    url: str
    failure: str = ""
    items: int = 0
    faults: dict[str, list[str]] = field(default_factory=dict)
    """Each fault, with the ids of the items that have it."""


@dataclass
class Service:
    url: str
    failure: str = ""
    never_seen: bool = False
    """It answers 404 and always has, so the store may simply not offer it."""

    def problems(self, message: str) -> Iterator[Problem]:
        if self.failure:
            yield Problem(message, self.failure, severity="info" if self.never_seen else None)


class Suggestions(Service):
    pass


class StorefrontApi(Service):
    pass


class UcpCall(Service):
    pass


@dataclass
class UcpProfile(Service):
    document: Any = None
    cache_seconds: int | None = None
    """For how long shared caches may keep it."""


@dataclass
class Purchase:
    url: str
    last_step: Literal["cart", "checkout"]
    failure: str = ""


@check("error", "Check the feed's address and the app that makes it. Ads stop without it.")
def feed_broken(feed: Feed) -> Iterator[Problem]:
    """A product feed is missing, unreadable or empty."""
    if feed.failure or not feed.items:
        yield Problem("The product feed is broken.", feed.failure or "It holds no products.")


@check("error", "Fill in or correct the field in the app that makes the feed.")
def feed_field_wrong(feed: Feed) -> Iterator[Problem]:
    """Items in a feed lack a field that Google requires, or have an invalid value in it."""
    if feed.failure:
        raise CannotTell
    for fault, ids in feed.faults.items():
        message = f"{len(ids):,} of the feed's {feed.items:,} items {fault}."
        yield Problem(message, f"Items that {fault}: {', '.join(ids[:8])}", fault)


@check("error", "Check the search app, and that products are not hidden from search.")
def search_broken(search: Suggestions) -> Iterator[Problem]:
    """Search suggestions fail, or do not find products by their own names."""
    return search.problems("The store's search does not find its products.")


@check("error", "Check the Online Store channel and shopifystatus.com.")
def storefront_api_broken(api: StorefrontApi) -> Iterator[Problem]:
    """The Storefront API answers a read-only query with an error."""
    return api.problems("The Storefront API does not answer with products.")


@check("error", "Let /.well-known/ucp answer with the profile itself, without a redirect.")
def ucp_profile_invalid(profile: UcpProfile) -> Iterator[Problem]:
    """The UCP profile is missing, redirects or breaks the specification."""
    if profile.failure:
        yield from profile.problems("AI agents find no UCP profile.")
    elif faults := _profile_faults(profile.document):
        yield Problem("The UCP profile is not valid.", "; ".join(faults[:5]))


@check("info", "Send Cache-Control: public, with a max-age of 60 or more.")
def ucp_profile_uncached(profile: UcpProfile) -> Iterator[Problem]:
    """The UCP profile lacks the caching that the specification asks for."""
    if profile.failure:
        raise CannotTell
    if (profile.cache_seconds or 0) < 60:
        yield Problem("The UCP profile may not be cached.", "It is not public for at least 60 s.")


@check("error", "Check that the endpoint in the UCP profile is right, and report it to Shopify.")
def ucp_catalogue_broken(call: UcpCall) -> Iterator[Problem]:
    """The UCP endpoint fails a read-only call."""
    return call.problems("AI agents cannot read the catalogue through UCP.")


@check("critical", "Add the product to the cart by hand. Look at inventory and cart apps.")
def add_to_cart_failed(purchase: Purchase) -> Iterator[Problem]:
    """An item that is in stock cannot be added to the cart."""
    if purchase.failure and purchase.last_step == "cart":
        yield Problem("The test purchase failed at adding to the cart.", purchase.failure)


@check("critical", "Go to checkout by hand. Look at payments, markets and checkout apps.")
def checkout_failed(purchase: Purchase) -> Iterator[Problem]:
    """Checkout does not open with an item in the cart."""
    if purchase.last_step != "checkout":
        raise CannotTell
    if purchase.failure:
        yield Problem("The test purchase failed at opening checkout.", purchase.failure)


def _profile_faults(document: Any) -> list[str]:
    if not (version := text(dig(document, "ucp", "version"))):
        return [phrase("ucp.version is missing")]
    if version < ucp_agent.VERSION:
        # Older versions differ in all but this.
        return [] if dig(document, "ucp", "services") else [phrase("ucp.services is missing")]
    from pydantic import ValidationError
    from ucp_sdk.models.schemas.profile import BusinessSchema  # type: ignore[import-untyped]

    try:
        BusinessSchema.model_validate(document)
    except ValidationError as error:
        places = ((".".join(map(str, each["loc"])), each["msg"]) for each in error.errors())
        return [f"{text(place, 120)}: {text(message, 80)}" for place, message in places]
    return []


FEEDS = (feed_broken, feed_field_wrong)
AGENTS = (storefront_api_broken, ucp_profile_invalid, ucp_profile_uncached, ucp_catalogue_broken)
PURCHASE = (add_to_cart_failed, checkout_failed)
