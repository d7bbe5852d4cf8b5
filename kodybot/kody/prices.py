"""A page's prices, the main one first.

Machine-readable offers come before the prices in the text (see `price_tags`), and the offer that
the address names, or else that the page shows most prominently, comes before other variants. The
shown price leads only when the first offer may be another product's, or is evidently not what a
visitor pays: it is struck out, before tax or in the wrong unit, or it is nowhere to be seen while a
like amount stands as the price beside the heading.
"""

from decimal import Decimal

from kodybot.kody.items import Price
from kodybot.parsing.document import Document
from kodybot.parsing.money import currency_of, plain
from kodybot.parsing.price_tags import Tag, price_tags
from kodybot.parsing.structured import Fit, Offer, offers
from kodybot.web.urls import host_of

_MOST = 200
_BY_COUNTRY = {
    "dk": "DKK", "se": "SEK", "no": "NOK", "is": "ISK", "ro": "RON", "md": "MDL", "fo": "DKK",
    "gl": "DKK", "fi": "EUR", "de": "EUR", "nl": "EUR", "at": "EUR", "ch": "CHF", "ca": "CAD",
    "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "tw": "TWD", "cn": "CNY", "mx": "MXN",
    "ar": "ARS", "cl": "CLP", "in": "INR", "np": "NPR", "pk": "PKR", "lk": "LKR", "mu": "MUR",
    "sc": "SCR",
}  # fmt: skip
_BY_LANGUAGE = {
    "da": "DKK", "sv": "SEK", "nb": "NOK", "nn": "NOK", "no": "NOK", "is": "ISK", "ro": "RON",
    "hi": "INR", "ne": "NPR", "ur": "PKR", "si": "LKR", "zh": "CNY",
}  # fmt: skip
# What the shown price is to a stated one that lacks VAT, is in cents, or is written as 1.299.
_MISSTATED = [
    *(1 + Decimal(vat) / 100 for vat in (6, 7, 9, 10, 11, 12, 15, *range(19, 26))),
    Decimal("0.01"),
    Decimal(1000),
]


def prices(page: Document) -> list[Price]:
    every = offers(page, with_others=True)[:_MOST]
    stated = [offer for offer in every if offer.fit is not Fit.OTHER]
    declared = (currency_of(offer.currency, None) for offer in every if offer.currency)
    local = next(filter(None, declared), None) or _local_currency(page)
    tags, former = price_tags(page)
    shown = [Offer(tag.amount, tag.sign, "text") for tag in tags[:_MOST]]
    main = _shown_as_main(every, tags, former) if tags and not tags[0].is_foreign else []
    signs = {offer.amount: offer.currency for offer in reversed(shown) if offer.currency}
    found: dict[tuple[str, str | None], Price] = {}
    for amount, sign, source, _ in (*main, *stated, *shown):
        # An amount with no currency means the one shown beside the same amount.
        price = Price(plain(amount), currency_of(sign or signs.get(amount, ""), local), source)
        found.setdefault((price.amount, price.currency), price)
    return list(found.values())


def _shown_as_main(stated: list[Offer], tags: list[Tag], former: set[Decimal]) -> list[Offer]:
    """The most prominent price in the text, if it comes before the first that is stated."""
    tag = tags[0]
    same = [offer for offer in stated if offer.amount == tag.amount][:1]
    shown = same or [Offer(tag.amount, tag.sign, "text")]
    if not stated or (first := stated[0]).fit is Fit.OTHER:
        return shown
    if not same or first.amount in former:
        is_nearer = first.fit is Fit.DOUBTFUL and tag.follows_heading
        if is_nearer or _is_misstated(first.amount, tags, former):
            return shown
    # Until a script has run, the text shows the first variant and not the chosen one.
    worst = Fit.CHOSEN if first.fit is Fit.CHOSEN else max(first.fit, Fit.LIKELY)
    return [offer for offer in same if offer.fit <= worst]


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
    node = page.tree.css_first('[itemprop="priceCurrency"]')
    stated = (node.attrs.get("content") or node.text()) if node else ""
    if declared := page.meta_value("product:price:currency", "og:price:currency") or stated:
        return currency_of(declared, None)
    language, _, region = page.language.partition("-")
    country = host_of(page.url).rpartition(".")[2]
    return _BY_COUNTRY.get(region[-2:]) or _BY_LANGUAGE.get(language) or _BY_COUNTRY.get(country)
