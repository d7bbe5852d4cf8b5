"""Checks of a store as a whole: whether it is open, and what it needs to stay so."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kodybot.items.findings import OUTAGE
from kodybot.parsing.shop_page import ShopPage
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.todas.shopify import Product
from kodybot.todas.store_notes import Theme
from kodybot.utils.phrases import phrase
from kodybot.utils.times import iso
from kodybot.web.responses import GONE, describe

CERTIFICATE_DAYS = 14
SLOW_SECONDS = 2.5

State = Literal["open", "down", "frozen", "password", "untrusted"]

_POLICIES = {
    "refund-policy": phrase("refund policy"),
    "shipping-policy": phrase("shipping policy"),
    "privacy-policy": phrase("privacy policy"),
    "terms-of-service": phrase("terms of service"),
}


@dataclass
class HomePage:
    url: str
    state: State
    evidence: str = ""
    setting_up: bool = False


@dataclass
class Certificate:
    url: str
    expires: float
    now: float


@dataclass
class Timing:
    url: str
    seconds: float


@dataclass
class Themes:
    url: str
    before: Theme | None
    now: Theme


@dataclass
class Catalogue:
    url: str
    products: list[Product]
    is_whole: bool
    failure: str = ""
    is_long: bool = False
    """So much of it was read that the rest cannot matter."""


@dataclass
class PolicyAnswer:
    url: str
    status: int


@dataclass
class ScriptRun:
    url: str
    errors: list[str]


def _closed(front: HomePage, state: State, message: str) -> Iterator[Problem]:
    if front.state == state:
        yield Problem(message, front.evidence, cause=OUTAGE)
    elif front.state != "open":
        # One way of being closed hides the others.
        raise CannotTell


@check("critical", "Check the domain's DNS records and shopifystatus.com.")
def store_down(front: HomePage) -> Iterator[Problem]:
    """Neither the home page nor a second page opens."""
    return _closed(front, "down", phrase("The store is down."))


@check("critical", "Have the owner settle the Shopify bill, which reopens the store.")
def store_frozen(front: HomePage) -> Iterator[Problem]:
    """Shopify has frozen the store."""
    return _closed(front, "frozen", phrase("The store is frozen."))


@check("critical", "Turn password protection off under Online Store > Preferences.")
def store_password(front: HomePage) -> Iterator[Problem]:
    """Visitors meet a password page. Only information while the store is being set up."""
    for problem in _closed(front, "password", phrase("The store is behind a password.")):
        yield problem._replace(severity="info" if front.setting_up else None)


@check("critical", "Check the domain under Settings > Domains, so that it gets a new certificate.")
def certificate_invalid(front: HomePage) -> Iterator[Problem]:
    """Browsers refuse the store's certificate."""
    return _closed(front, "untrusted", phrase("Browsers warn visitors away from the store."))


@check("warning", "Renewal has failed. Check the domain's DNS and CAA records.")
def certificate_expiring(certificate: Certificate) -> Iterator[Problem]:
    """The certificate expires within two weeks."""
    days = int((certificate.expires - certificate.now) // 86400)
    if days < CERTIFICATE_DAYS:
        message = f"Days until the certificate expires: {max(days, 0)}."
        evidence = f"It is valid until {iso(certificate.expires)}."
        yield Problem(message, evidence, severity="error" if days < 4 else None)


@check("warning", "Look for slow Liquid loops and app blocks on the home page.")
def store_slow(timing: Timing) -> Iterator[Problem]:
    """The home page's HTML takes over 2.5 seconds."""
    if timing.seconds > SLOW_SECONDS:
        yield Problem("The home page is slow.", f"Its HTML took {timing.seconds:.1f} s.")


@check("warning", "If this was not planned, publish the previous theme again.")
def theme_changed(themes: Themes) -> Iterator[Problem]:
    """Another theme or version is live than at the last visit."""
    if themes.before and themes.before != themes.now:
        old_name, name = (f"{t.name} {t.version} (id {t.id})" for t in (themes.before, themes.now))
        yield Problem("The store's theme has changed.", f"From {old_name} to {name}.", name)


@check("error", "Open /products.json in a browser. Apps and AI agents read it.")
def product_list_broken(catalogue: Catalogue) -> Iterator[Problem]:
    """The product list answers with a server error or with broken JSON."""
    if catalogue.failure:
        yield Problem("The product list cannot be read.", catalogue.failure)


@check("error", "Check inventory, and that the products are published to the online store.")
def nothing_in_stock(catalogue: Catalogue) -> Iterator[Problem]:
    """No product can be bought."""
    if not any(product.available for product in catalogue.products):
        stock = [v.available for product in catalogue.products for v in product.variants]
        if not (catalogue.is_whole or catalogue.is_long) or None in stock:
            raise CannotTell
        evidence = f"None of {len(catalogue.products):,} products in /products.json is available."
        yield Problem("Nothing in the store is in stock.", evidence)


@check("warning", "Write the policy under Settings > Policies.")
def policy_missing(answer: PolicyAnswer) -> Iterator[Problem]:
    """The refund, shipping or privacy policy, or the terms of service, are not published."""
    if answer.status in GONE:
        message = f"The {_name(answer.url)} is missing."
        yield Problem(message, f"It answered {describe(answer.status)}.", status=answer.status)
    elif answer.status >= 400:
        raise CannotTell


@check("warning", "Write the policy under Settings > Policies.")
def policy_empty(page: ShopPage) -> Iterator[Problem]:
    """A policy page has no text."""
    if page.role == "policy" and is_empty(page):
        yield Problem(f"The {_name(page.url)} is empty.", "The page has a heading and no text.")


@check("warning", "Open the page with the browser's console, and fix or remove the script.")
def script_error(run: ScriptRun) -> Iterator[Problem]:
    """A script on the home page throws an error in a real browser."""
    if run.errors:
        errors = " | ".join(error[:200] for error in dict.fromkeys(run.errors))
        yield Problem("Scripts on the page fail.", f"“{errors}”")


def is_empty(page: ShopPage) -> bool:
    return not any(map(str.isalnum, page.own_text))


def _name(url: str) -> str:
    return _POLICIES.get(url.rstrip("/").rpartition("/")[2], phrase("policy page"))


OPEN = (store_down, store_frozen, store_password, certificate_invalid)
STOCK = (product_list_broken, nothing_in_stock)
POLICIES = (policy_missing, policy_empty)
