"""Amounts of money, as people write them and as machines do."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

KRONER = {"DKK", "SEK", "NOK", "ISK"}
# Signs that several currencies share, and what each means on a page that deals in none of them.
_SHARED = {
    "$": ("USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP", "USD"),
    "rs": ("INR NPR PKR LKR MUR SCR", None),
    "₨": ("INR NPR PKR LKR MUR SCR", None),
    "lei": ("MDL", "RON"),
    "leu": ("MDL", "RON"),
    "¥": ("CNY", "JPY"),
    "￥": ("CNY", "JPY"),
    "元": ("TWD", "CNY"),
}

_CODES = (
    "DKK|SEK|NOK|ISK|RON|MDL|EUR|USD|GBP|CHF|PLN|CZK|HUF|BGN|CAD|AUD|NZD|JPY|INR"
    "|AED|SAR|ZAR|MXN|BRL|ARS|CLP|RUB|UAH|RSD|HRK|CNY|KRW|TWD|HKD|SGD|MYR|IDR|THB|VND|ILS|EGP|PKR"
    "|NPR|LKR|MUR"
)
_SIGNS = {
    "€": "EUR", "euro": "EUR", "£": "GBP", "dkr": "DKK", "skr": "SEK", "nkr": "NOK", "zł": "PLN",
    "kč": "CZK", "₹": "INR", "₽": "RUB", "руб": "RUB", "us$": "USD", "c$": "CAD", "ca$": "CAD",
    "a$": "AUD", "au$": "AUD", "nz$": "NZD", "r$": "BRL", "円": "JPY", "원": "KRW", "₩": "KRW",
    "₪": "ILS", "₺": "TRY", "tl": "TRY", "₴": "UAH", "грн": "UAH", "лв": "BGN", "ft": "HUF",
    "₫": "VND", "đ": "VND", "฿": "THB", "₱": "PHP", "rp": "IDR", "rm": "MYR", "nt$": "TWD",
    "hk$": "HKD", "s$": "SGD", "nrs": "NPR",
}  # fmt: skip
_LETTER = r"[^\W\d_]"
_CURRENCY = (
    rf"(?:(?<!{_LETTER})(?:{_CODES}|(?i:[dsn]?kr|kron(?:er|or)|le[iu]|ron|dkk|sek(?!\.)|nok|euro?"
    rf"|zł|kč|руб|грн|лв))(?!{_LETTER})\.?|(?:US|CA?|AU?|NZ|NT|HK|R|S)?\$|[€£₹₽¥￥₩₪₺₴₫฿₱₨])"
)
# These are words too, or stand on one side only.
_LEADING = rf"(?<!{_LETTER})(?:N?Rs\.?|Rp\.?|RM)"
_TRAILING = rf"(?:TL|Ft|đ)(?!{_LETTER})|[円元원]"
# Groups of three with one kind of separator, or plain digits; then decimals.
_NUMBER = (
    r"(?:[1-9]\d{0,2}(?:(?: \d{3}){1,3}|(?:\.\d{3}){1,3}|(?:,\d{3}){1,3}|(?:['’]\d{3}){1,3})"
    r"|[1-9]\d?,\d\d,\d{3}|\d{1,9})(?:[.,]\d{1,2}|:\d\d(?= ?kr))?(?![.,]?\d)"
)
_DASH = r"[,.:] ?[-–—]{1,2}(?![\w-])"
_AMOUNT = re.compile(
    rf"(?P<before>{_CURRENCY}|{_LEADING}) ?(?P<led>{_NUMBER})(?:{_DASH})?"
    rf"(?: ?(?P<code>{_CODES})\b(?! ?\d))?"
    rf"|(?<!\d)(?<!\d[.,:])(?P<number>{_NUMBER})"
    rf"(?:(?:{_DASH})? ?(?:de (?=lei))?(?P<after>{_CURRENCY}|{_TRAILING})(?<![$£](?=\d))"
    r"(?! ?\d+[.,]\d\d$)"
    rf"(?: (?P<also>{_CODES})\b(?! ?\d))?|(?P<dash>{_DASH}))"
)
_BARE = re.compile(rf"(\D{{0,12}}?)(?<![-+−])({_NUMBER})([^\d%]{{0,6}})").fullmatch
_DECIMALS = re.compile(r"[.,:](\d\d?)$").search
_DIGITS = re.compile(r"\d+").search
# How far before its first digit an amount can start.
_REACH_BACK = 9
_MACHINE = re.compile(r"\d{1,12}(?:\.\d{1,8})?").fullmatch


class Amount(NamedTuple):
    value: Decimal
    sign: str
    """The currency as it was written, in lower case."""
    start: int
    end: int


def amounts(line: str) -> Iterator[Amount]:
    """Each number that stands beside a currency. A quantity or a size does not."""
    for found in _matches(line):
        names = ("code", "also", "before", "after", "dash")
        sign = next(filter(None, map(found.group, names)))
        if value := _value(found["led"] or found["number"]):
            yield Amount(value, sign.lower(), *found.span())


def bare_amount(text: str) -> Amount | None:
    """The only number in a short text that is known to be a price, in no currency that we know."""
    found = _BARE(text)
    # A small whole number with a word beside it is a count.
    if not found or (len(found[2]) < 3 and found[2] != text) or not (value := _value(found[2])):
        return None
    return Amount(value, "", *found.span(2))


def _matches(line: str) -> Iterator[re.Match[str]]:
    """The pattern is slow to rule a place out, so it is tried only around digits."""
    done = at = 0
    while digits := _DIGITS(line, at):
        start, at = digits.span()
        for place in range(max(done, start - _REACH_BACK), start + 1):
            if found := _AMOUNT.match(line, place):
                yield found
                at = found.end()
                break
        done = at


def _value(number: str) -> Decimal | None:
    found = _DECIMALS(number)
    whole, decimals = (number[: found.start()], found[1]) if found else (number, "")
    return Decimal(f"{''.join(filter(str.isdecimal, whole))}.{decimals}") or None


def machine_amount(value: object) -> Decimal | None:
    """A value from structured data, where `249.000` is 249. Some write it for people anyway."""
    if isinstance(value, bool) or not isinstance(value, (str, int, Decimal)):
        return None
    text = str(value).strip()
    if _MACHINE(text):
        return Decimal(text) or None
    if len(text) > 40 or isinstance(value, Decimal) or text.startswith("-"):
        return None
    from price_parser import Price

    return Price.fromstring(text).amount or None


def currency_of(sign: str, local: str | None) -> str | None:
    """The ISO code for a written currency, given the one that the page otherwise deals in."""
    bare = sign.lower().strip().rstrip(".")
    if bare in _SHARED:
        sharing, otherwise = _SHARED[bare]
        return local if local in sharing.split() else otherwise
    if bare in _SIGNS:
        return _SIGNS[bare]
    if re.fullmatch(r"[a-z]{3}", bare):
        return bare.upper()
    if bare.startswith("kr") and local not in KRONER:
        # Only Danish writes the full stop, and only Swedish "kronor".
        return {"kr.": "DKK", "kronor": "SEK"}.get(sign)
    return local or ("SEK" if bare.startswith(":") else None)


def plain(value: Decimal) -> str:
    """Without exponent or needless zeros: 249, 249.50, 0.125."""
    if value == value.to_integral():
        return f"{value:.0f}"
    return f"{value:.2f}" if value == round(value, 2) else f"{value.normalize():f}"
