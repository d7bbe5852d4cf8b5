"""A page's prices, the main one first."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from kodybot.items.kody import Price
from kodybot.reading.document import Document
from kodybot.reading.money import amounts, currency_of, plain
from kodybot.reading.structured import Offer, offers
from kodybot.reading.text import lines, remove, visible_copy
from kodybot.web.addresses import host_of

_MOST = 200
_BY_COUNTRY = {
    "dk": "DKK", "se": "SEK", "no": "NOK", "is": "ISK", "ro": "RON", "md": "MDL", "fo": "DKK",
    "gl": "DKK", "fi": "EUR", "de": "EUR", "nl": "EUR", "at": "EUR", "ch": "CHF", "ca": "CAD",
    "au": "AUD", "nz": "NZD",
}  # fmt: skip
_BY_LANGUAGE = {
    "da": "DKK",
    "sv": "SEK",
    "nb": "NOK",
    "nn": "NOK",
    "no": "NOK",
    "is": "ISK",
    "ro": "RON",
}
_FORMER_CLASSES = (
    "old-price", "price-old", "price--old", "price__old", "oldprice", "old_price", "was-price",
    "price-was", "price--was", "compare-at", "compare_at", "compare-price", "price--compare",
    "before-price", "price-before", "original-price", "line-through", "strike",
)  # fmt: skip
_STRUCK_OUT = 'del, s, strike, [style*="line-through" i], ' + ", ".join(
    f'[class*="{name}" i]:not(:has(h1, del, s))' for name in _FORMER_CLASSES
)
# Words that make the amount after them a former price, a saving, a limit or a fee.
_NOT_THE_PRICE_BEFORE = re.compile(
    r"\b(?:før(?:pris)?|för(?:e|ut)|tidligere|tidigare|normalpris|vejl|veil|ord(?:inarie|inær)?"
    r"|rek|spar(?:e|er|a|ar)?|besparelse|rabatt?|was|save|rrp|msrp|list price|vechi|prp"
    r"|economis\w+|reducere|over|över|peste|above|fra[gk]t|porto|levering|leverans|livrare"
    r"|transport|shipping|delivery)\b\.?"
    r"(?: (?:\w*pris|price|op til|upp till|up to|fra|från|from|kun|på|de|of))?[ :]*$",
    re.IGNORECASE,
).search
_NOT_THE_PRICE_AFTER = re.compile(
    r" ?(?:off|i rabatt?|rabatt?|reducere|i fra[gk]t)\b", re.IGNORECASE
).match
_RAISED = ':is(sup, [class*="decimal" i], [class*="cents" i], [class*="fraction" i])'
_CENTS = re.compile(r"[.,]?(\d\d)").fullmatch
_HEADING = "\ue000"


def prices(page: Document) -> list[Price]:
    stated = offers(page)[:_MOST]
    declared = (currency_of(offer.currency, None) for offer in stated if offer.currency)
    local = next(filter(None, declared), None) or _local_currency(page)
    found: dict[tuple[str, str | None], Price] = {}
    shown = list(islice(_shown(visible_copy(page)), _MOST))
    for amount, sign, source in (*stated, *shown):
        # Structured data that names no currency means the one shown beside the same amount.
        sign = sign or next((offer.currency for offer in shown if offer.amount == amount), "")
        price = Price(plain(amount), currency_of(sign, local), source)
        found.setdefault((price.amount, price.currency), price)
    return list(found.values())


def _local_currency(page: Document) -> str | None:
    language, _, region = page.language.partition("-")
    country = host_of(page.url).rpartition(".")[2]
    return _BY_COUNTRY.get(region) or _BY_LANGUAGE.get(language) or _BY_COUNTRY.get(country)


def _shown(body: LexborNode) -> Iterator[Offer]:
    """The current prices in the text, starting after the main heading."""
    remove(body, _STRUCK_OUT)
    for raised in body.css(_RAISED):
        if cents := _CENTS(raised.text(strip=True)):
            raised.replace_with(f"\ue001{cents[1]}")
    if heading := body.css_first("main h1") or body.css_first("h1"):
        heading.insert_after(_HEADING)
    text = re.sub(r"[.,]? ?\ue001", ",", "\n".join(lines(body)))
    before, _, after = text.rpartition(_HEADING)
    for line in (*after.split("\n"), *before.split("\n")):
        for amount in amounts(line):
            lead = max(0, amount.start - 40)
            if not _NOT_THE_PRICE_BEFORE(line, lead, amount.start) and not _NOT_THE_PRICE_AFTER(
                line, amount.end
            ):
                yield Offer(amount.value, amount.sign, "text")
