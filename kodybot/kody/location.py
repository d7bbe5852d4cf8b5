"""The country that the vendor reads a page from. A shop shows each country its own prices."""

import re

from kodybot.web.urls import host_of, path_of

DEFAULT_COUNTRY = "DK"

# Domains such as .io, .co and .nu are sold worldwide, and say nothing of a site's visitors.
_LANGUAGES = {
    "DK": "da", "SE": "sv", "NO": "nb", "FI": "fi", "IS": "is", "DE": "de", "AT": "de", "CH": "de",
    "NL": "nl", "BE": "nl", "FR": "fr", "ES": "es", "PT": "pt", "IT": "it", "PL": "pl", "CZ": "cs",
    "SK": "sk", "HU": "hu", "RO": "ro", "BG": "bg", "GR": "el", "HR": "hr", "SI": "sl", "EE": "et",
    "LV": "lv", "LT": "lt", "GB": "en", "IE": "en", "US": "en", "CA": "en", "AU": "en", "NZ": "en",
    "IN": "en", "SG": "en", "ZA": "en", "JP": "ja", "BR": "pt", "MX": "es", "TR": "tr",
}  # fmt: skip
_MARKET_FOLDER = re.compile(r"/([a-z]{2})[-_]([a-z]{2})(?:/|$)", re.IGNORECASE).match


def location(url: str, chosen: str | None) -> dict[str, object]:
    """The operator's choice, else the market in the address, such as /sv-se/, else the domain's."""
    folder = _MARKET_FOLDER(path_of(url))
    market = _code(folder[2]) if folder and folder[1].lower() in _LANGUAGES.values() else ""
    hints = (market, _code(host_of(url).rpartition(".")[2]))
    known = (hint for hint in hints if hint in _LANGUAGES)
    country = _code(chosen) if chosen else next(known, DEFAULT_COUNTRY)
    language = folder[1].lower() if folder and country == market else _LANGUAGES.get(country)
    return {"country": country} | ({"languages": [language]} if language else {})


def _code(country: str) -> str:
    return country.upper().replace("UK", "GB")
