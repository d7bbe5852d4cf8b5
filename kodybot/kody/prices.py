"""A page's prices, the main one first.

Machine-readable offers come before the prices in the text (see `price_tags`), and the offer that
the page shows most prominently comes before other variants. The shown price leads only when the
first offer is evidently not what a visitor pays: it is struck out, before tax or in the wrong
unit, or it is nowhere to be seen while a like amount stands as the price beside the heading.
"""

from decimal import Decimal

from kodybot.kody.items import Price
from kodybot.parsing.document import Document
from kodybot.parsing.money import currency_of, plain
from kodybot.parsing.price_tags import Tag, price_tags
from kodybot.parsing.structured import Offer, offers
from kodybot.web.urls import host_of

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
# What the shown price is to a stated one that lacks VAT, is in cents, or is written as 1.299.
_MISSTATED = [
    *(1 + Decimal(vat) / 100 for vat in (6, 7, 9, 10, 11, 12, 15, *range(19, 26))),
    Decimal("0.01"),
    Decimal(1000),
]


def prices(page: Document) -> list[Price]:
    stated = offers(page)[:_MOST]
    declared = (currency_of(offer.currency, None) for offer in stated if offer.currency)
    local = next(filter(None, declared), None) or _local_currency(page)
    tags, former = price_tags(page)
    shown = [Offer(tag.amount, tag.sign, "text") for tag in tags[:_MOST]]
    main = []
    if stated and tags and not tags[0].is_foreign:
        main = [offer for offer in stated if offer.amount == tags[0].amount][:1]
        if not main and _is_misstated(stated[0].amount, tags, former):
            main = shown[:1]
    signs = {offer.amount: offer.currency for offer in reversed(shown) if offer.currency}
    found: dict[tuple[str, str | None], Price] = {}
    for amount, sign, source in (*main, *stated, *shown):
        # An amount with no currency means the one shown beside the same amount.
        price = Price(plain(amount), currency_of(sign or signs.get(amount, ""), local), source)
        found.setdefault((price.amount, price.currency), price)
    return list(found.values())


def _is_misstated(stated: Decimal, tags: list[Tag], former: set[Decimal]) -> bool:
    shown = tags[0].amount
    if any(tag.amount == stated and tag.distance <= tags[0].distance + 5 for tag in tags):
        return False
    is_unseen = all(tag.is_foreign or tag.amount != stated for tag in tags)
    if stated / 4 < shown < stated and stated in former:
        return True
    if stated / 4 < shown < stated * 4 and is_unseen and tags[0].is_prominent:
        return True
    return any(abs(stated * factor - shown) <= Decimal("0.01") for factor in _MISSTATED)


def _local_currency(page: Document) -> str | None:
    language, _, region = page.language.partition("-")
    country = host_of(page.url).rpartition(".")[2]
    return _BY_COUNTRY.get(region) or _BY_LANGUAGE.get(language) or _BY_COUNTRY.get(country)
