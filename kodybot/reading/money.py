"""Amounts of money, as people write them and as machines do."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from price_parser import Price

KRONER = {"DKK", "SEK", "NOK", "ISK"}
DOLLARS = {"USD", "CAD", "AUD", "NZD"}

_CODES = "DKK|SEK|NOK|ISK|RON|MDL|EUR|USD|GBP|CHF|PLN|CZK|HUF|BGN|CAD|AUD|NZD|JPY|INR"
_SIGNS = {
    "€": "EUR", "euro": "EUR", "£": "GBP", "lei": "RON", "leu": "RON", "dkr": "DKK", "skr": "SEK",
    "nkr": "NOK", "zł": "PLN", "kč": "CZK", "₹": "INR", "₽": "RUB", "руб": "RUB", "us$": "USD",
    "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "r$": "BRL", "¥": "JPY",
}  # fmt: skip
_LETTER = r"[^\W\d_]"
_CURRENCY = (
    rf"(?:(?<!{_LETTER})(?:{_CODES}|(?i:[dsn]?kr|kron(?:er|or)|le[iu]|ron|dkk|sek(?!\.)|nok|euro?"
    rf"|zł|kč|руб))(?!{_LETTER})\.?|(?:US|CA?|AU?|NZ|R)?\$|[€£₹₽¥])"
)
# Groups of three with one kind of separator, or plain digits; then decimals.
_NUMBER = (
    r"(?:[1-9]\d{0,2}(?:(?: \d{3}){1,3}|(?:\.\d{3}){1,3}|(?:,\d{3}){1,3}|(?:['’]\d{3}){1,3})"
    r"|\d{1,9})(?:[.,]\d{1,2}|:\d\d(?= ?kr))?(?![.,]?\d)"
)
_DASH = r"[,.:] ?[-–—]{1,2}(?![\w-])"
_AMOUNT = re.compile(
    rf"(?P<before>{_CURRENCY}) ?(?P<led>{_NUMBER})(?:{_DASH})?"
    rf"(?: ?(?P<code>{_CODES})\b(?! ?\d))?"
    rf"|(?<!\d)(?<!\d[.,:])(?P<number>{_NUMBER})"
    rf"(?:(?:{_DASH})? ?(?:de (?=lei))?(?P<after>{_CURRENCY})(?<![$£](?=\d))"
    rf"(?: (?P<also>{_CODES})\b(?! ?\d))?|(?P<dash>{_DASH}))"
)
_MACHINE = re.compile(r"\d{1,12}(?:\.\d{1,8})?").fullmatch


class Amount(NamedTuple):
    value: Decimal
    sign: str
    """The currency as it was written, in lower case."""
    start: int
    end: int


def amounts(line: str) -> Iterator[Amount]:
    """Each number that stands beside a currency. A quantity or a size does not."""
    for found in _AMOUNT.finditer(line):
        number = (found["led"] or found["number"]).replace(":", ",")
        names = ("code", "also", "before", "after", "dash")
        sign = next(filter(None, map(found.group, names)))
        if value := Price.fromstring(re.sub(r"[ '’]", "", number)).amount:
            yield Amount(value, sign.lower(), *found.span())


def machine_amount(value: object) -> Decimal | None:
    """A value from structured data, where `249.000` is 249. Some write it for people anyway."""
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        return None
    text = str(value).strip()
    if _MACHINE(text):
        return Decimal(text) or None
    if len(text) > 40 or isinstance(value, Decimal) or text.startswith("-"):
        return None
    return Price.fromstring(text).amount or None


def currency_of(sign: str, local: str | None) -> str | None:
    """The ISO code for a written currency, given the one that the page otherwise deals in."""
    bare = sign.lower().strip().rstrip(".")
    if bare in ("lei", "leu") and local == "MDL":
        return local
    if bare in _SIGNS:
        return _SIGNS[bare]
    if re.fullmatch(r"[a-z]{3}", bare):
        return bare.upper()
    if bare == "$":
        return local if local in DOLLARS else "USD"
    if bare.startswith("kr") and local not in KRONER:
        # Only Danish writes the full stop, and only Swedish "kronor".
        return {"kr.": "DKK", "kronor": "SEK"}.get(sign)
    return local or ("SEK" if bare.startswith(":") else None)


def plain(value: Decimal) -> str:
    """Without exponent or needless zeros: 249, 249.50, 0.125."""
    if value == value.to_integral():
        return f"{value:.0f}"
    return f"{value:.2f}" if value == round(value, 2) else f"{value.normalize():f}"
