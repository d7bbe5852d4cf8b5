"""Collection pages: whether they lead customers to products."""

import re
from collections.abc import Iterable
from decimal import Decimal

from scrapy.http import Response

from kodybot.parsing.outline import outline
from kodybot.parsing.shop_page import ShopPage, role_of
from kodybot.todas import shopify, shown_price
from kodybot.todas.audit import StoreAudit
from kodybot.todas.cards import cards
from kodybot.todas.checks.prices import THE_CARD, Statement, price_differs
from kodybot.todas.dead_ends import emptiness, leads_to
from kodybot.todas.shopify import Variant, handle_in
from kodybot.todas.steps.home_page import SECOND_PAGE
from kodybot.todas.steps.pages import reopened
from kodybot.todas.steps.rounds import Reading, Round
from kodybot.todas.store_notes import digest
from kodybot.todas.view import View
from kodybot.utils.loose_json import parse
from kodybot.web import responses
from kodybot.web.urls import path_of

# Not one that is filtered by a tag, a vendor or a type: those come and go with the stock.
_IS_PLAIN = re.compile(r"[^?]*/collections/(?!vendors|types)[^/?]+/?").fullmatch
_IS_TRANSLATED = re.compile(r"(?:https?://[^/]+)?/[a-z]{2}(?:-[a-zA-Z]{2})?/").match
_SHOWN = "products in collections"
_MOST_CARDS = 4


def in_menu(audit: StoreAudit) -> list[str]:
    """The collections that the home page links to."""
    from_home = (url for url, source in audit.links.items() if source == audit.store.url)
    return list(dict.fromkeys(filter(_IS_PLAIN, (url.partition("?")[0] for url in from_home))))


async def read_collections(
    audit: StoreAudit, most_in_menu: int, most_others: int, pinned: Iterable[str] = ()
) -> None:
    menu, name = in_menu(audit), audit.task.name
    others = [url for url in audit.listed.get("collection", ()) if url not in menu]
    untranslated = [url for url in others if not _IS_TRANSLATED(url)]
    urls = audit.next_of(f"{name} menu", menu, most_in_menu)
    urls += audit.next_of(
        f"{name} collections", untranslated, most_others if menu else most_in_menu
    )
    urls = urls or [audit.at(SECOND_PAGE)]
    urls += (url for url in pinned if role_of(url) == "collection")
    collections = _Collections(audit, menu, others)
    await collections.run([*urls, *reopened(audit, "collection", urls)])
    audit.notes[_SHOWN] = collections.shown


async def reread_collections(audit: StoreAudit, urls: list[str]) -> None:
    """Without the sitemap, none that is gone can be told to be retired."""
    await _Collections(audit, in_menu(audit), urls).run(urls)


class _Collections(Round):
    role = "collection"

    def __init__(self, audit: StoreAudit, menu: list[str], others: list[str]) -> None:
        super().__init__(audit)
        self._menu, self._others = menu, others
        self.shown: dict[str, str] = dict(audit.notes.get(_SHOWN, {}))

    async def open(self, reading: Reading, response: Response) -> ShopPage | None:
        audit, url = self.audit, reading.url
        is_moved = response.status < 400 and role_of(response.url) != "collection"
        is_meant = url in (*self._menu, *self._others, *audit.pinned)
        is_retired = response.status in responses.GONE and not is_meant
        if not (is_moved or is_retired):
            return await super().open(reading, response)
        if url in audit.pinned or (url in self._menu and role_of(response.url) == "home"):
            reading.sight.note("address", leads_to(response.url))
        elif url in self._menu or audit.has_read([audit.store.url]):
            audit.report.close(url)
        return None

    async def judge(self, reading: Reading, page: ShopPage) -> None:
        sight, url = reading.sight, reading.url
        currency = shopify.shown_currency(page.document) or self.audit.market.own
        if not (view := self.view(reading, page)):
            return
        if not sight.note("content", emptiness(page, view)):
            return
        shown = " ".join(sorted({handle_in(link) for link in view.links if self._sells(link)}))
        # A row of suggestions may be all that is left on the page of an empty collection.
        is_as_before = shown and self.shown.setdefault(self.key(url), digest(shown)) == digest(
            shown
        )
        has_products = bool(is_as_before) or await self._has_products(url)
        if shown and has_products is not False:
            sight.note("products", "")
            self.shown[self.key(url)] = digest(shown)
            if currency in ("", self.audit.market.listed):
                self._read_cards(reading, view, currency)
        elif has_products or url in (*self._menu, *self.audit.pinned):
            self._note_empty(reading, view, has_products)
        else:
            sight.spared.add("products")

    def _sells(self, link: str) -> bool:
        handle, audit = handle_in(link), self.audit
        is_known = handle in audit.products or not audit.has_all_products
        return bool(handle and (is_known or _IS_TRANSLATED(link)))

    async def _has_products(self, url: str) -> bool | None:
        if path_of(url).rstrip("/").endswith("/all") and self.audit.products:
            return True
        response = await self.audit.get(
            f"{url.partition('?')[0].rstrip('/')}/products.json?limit=1"
        )
        products = shopify.product_list(parse(response.body)) if response else None
        return None if products is None else bool(products)

    def _note_empty(self, reading: Reading, view: View, has_products: bool | None) -> None:
        sight = reading.sight
        reading.scripts_matter &= has_products is not False
        if has_products:
            sight.note("products", "It has products, but its page links to none of them.")
        else:
            evidence = "The home page links to it, and it has no products."
            if reading.url not in self._menu:
                evidence = "It is watched every night, and it has no products."
            sight.note("products", evidence)
            sight.excuses["products"] = "warning"
        own = path_of(reading.url)
        if any("/collections/" in link and own not in link for link in view.links):
            # It may only be meant to lead on to other collections.
            sight.excuses.setdefault("products", None)

    def _read_cards(self, reading: Reading, view: View, currency: str) -> None:
        """Cards need show no prices. If the first few do, and all are wrong, the theme is."""
        wrong = []
        for handle, card in cards(view, _MOST_CARDS):
            lines = outline(card).lines
            stated = list(shown_price.written(lines, currency))
            if not stated and shown_price.shows_zero(lines):
                stated = [Variant(price=Decimal(), currency=currency)]
            if (listed := self.audit.products.get(handle)) and listed.available and stated:
                statement = Statement(
                    reading.url, THE_CARD, stated, listed, self.audit.market.listed
                )
                if any(each.is_among(listed.prices) for each in stated):
                    reading.statements = [statement]
                    reading.sight.meets.add("price")
                    return
                wrong.append(statement)
        if len(wrong) > 1 and "price" in self.before(reading.url):
            reading.statements = wrong[:1]
        else:
            reading.report.close(reading.url, [price_differs])
