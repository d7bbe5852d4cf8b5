"""Checks of how a store is set up: its domains, language, currency and 404 page."""

from collections.abc import Iterator
from dataclasses import dataclass

from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.web.responses import GONE, describe
from kodybot.web.urls import authority_of, origin_of

_MARKETS = {
    "SE": ("SEK", "sv"), "NO": ("NOK", "nb no nn"), "DK": ("DKK", "da"), "FI": ("EUR", "fi sv"),
    "IS": ("ISK", "is"), "DE": ("EUR", "de"), "AT": ("EUR", "de"), "NL": ("EUR", "nl"),
    "BE": ("EUR", "nl fr de"), "FR": ("EUR", "fr"), "ES": ("EUR", "es ca"), "IT": ("EUR", "it"),
    "IE": ("EUR", "en"), "PL": ("PLN", "pl"), "RO": ("RON", "ro"), "CH": ("CHF", "de fr it"),
    "GB": ("GBP", "en"), "US": ("USD", "en"), "CA": ("CAD", "en fr"), "AU": ("AUD", "en"),
}  # fmt: skip


@dataclass
class DomainVariant:
    """Where one of the addresses that people type for the store ends."""

    url: str
    home: str
    """Where the store's own address ends."""
    final_url: str = ""
    status: int = 0
    failure: str = ""
    other_language: bool = False


@dataclass
class Locale:
    url: str
    language: str
    currency: str
    """The store's own, if it tells."""
    shown_currency: str
    """That of the market which it shows us, wherever it takes us to be."""
    market: str
    market_is_guessed: bool
    """From the store's own country, as none is registered."""


@dataclass
class NotFoundProbe:
    """What an address that cannot exist answered."""

    url: str
    status: int
    final_url: str


@check("error", "Connect the domain under Settings > Domains, so that http redirects to https.")
def https_missing(variant: DomainVariant) -> Iterator[Problem]:
    """The store can be used over plain http."""
    if variant.failure:
        raise CannotTell
    # With a port of its own, an address has no https twin to send visitors to.
    if variant.final_url.startswith("http:") and ":" not in authority_of(variant.final_url):
        yield Problem("Visitors are not sent on to https.", f"It ends at {variant.final_url}")


@check("warning", "Under Settings > Domains, let the domain redirect to the primary one.")
def domain_not_redirected(variant: DomainVariant) -> Iterator[Problem]:
    """Another of the store's domains fails, or shows a copy of the store."""
    if variant.failure or variant.status >= 400:
        why = variant.failure or f"it answered {describe(variant.status)}"
        yield Problem("One of the store's addresses does not work.", f"{variant.url}: {why}")
    elif authority_of(variant.final_url) != authority_of(variant.home):
        evidence = f"It ends at {origin_of(variant.final_url)}, not {origin_of(variant.home)}"
        if not variant.other_language:
            yield Problem("A domain does not redirect to the primary one.", evidence)


@check("warning", "Set the default language under Settings > Languages.")
def language_wrong(locale: Locale) -> Iterator[Problem]:
    """The home page declares no language, or not its market's."""
    expected = _MARKETS.get(locale.market, ("", ""))[1].split()
    if not locale.language:
        yield Problem("The home page declares no language.", "<html> has no lang attribute.")
    elif expected and locale.language.partition("-")[0] not in expected:
        yield Problem(
            "The store's language is not its market's.",
            f"The page is in {locale.language[:20]}, and the market is {locale.market}.",
            severity="info" if locale.market_is_guessed else None,
        )


@check("warning", "Set the market's currency under Settings > Markets.")
def currency_wrong(locale: Locale) -> Iterator[Problem]:
    """The store sells in another currency than its market's."""
    if locale.market not in _MARKETS:
        raise CannotTell
    if (expected := _MARKETS[locale.market][0]) not in (locale.currency, locale.shown_currency):
        if not (currencies := locale.currency):
            raise CannotTell
        evidence = f"Prices are in {currencies}, and {locale.market} uses {expected}."
        yield Problem("The store's currency is not its market's.", evidence)


@check("warning", "Remove the app or redirect that catches unknown addresses.")
def soft_404(answer: NotFoundProbe) -> Iterator[Problem]:
    """An address that does not exist answers with something other than 404."""
    if answer.status not in GONE:
        evidence = f"A made-up address answered {describe(answer.status)}"
        if answer.final_url != answer.url:
            evidence = f"A made-up address answered {describe(answer.status)} at {answer.final_url}"
        yield Problem("The store has no real 404 page.", evidence)


SETTINGS = (https_missing, domain_not_redirected, language_wrong, currency_wrong, soft_404)
