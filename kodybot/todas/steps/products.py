"""Product pages, and what other sources say of products, against the product list."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from unicodedata import normalize

from scrapy.http import Response

from kodybot.parsing.outline import outline
from kodybot.parsing.shop_page import ShopPage, role_of
from kodybot.todas import offers, shopify, shown_price
from kodybot.todas.audit import StoreAudit
from kodybot.todas.buy_button import State, buy_button
from kodybot.todas.cards import cards
from kodybot.todas.checks.customers import Sight
from kodybot.todas.checks.pages import THEME_ERROR, Answered
from kodybot.todas.checks.prices import THE_DATA, THE_PAGE, Statement
from kodybot.todas.dead_ends import emptiness, leads_to
from kodybot.todas.shopify import Product, Variant, handle_in
from kodybot.todas.steps.catalogue import PAGE_SIZE, read_catalogue
from kodybot.todas.steps.pages import reopened
from kodybot.todas.steps.rounds import NEVER, SHOWN, Reading, Round
from kodybot.todas.view import View
from kodybot.utils.loose_json import parse
from kodybot.utils.phrases import phrase
from kodybot.web import responses

MOST_DISAGREEMENTS = 25
"""Products for each source and visit. Beyond that the fault is the source's, and has been shown."""

_MOST_CARDS = 24
_WORDS = re.compile(r"\w+").findall


async def read_products(
    audit: StoreAudit, most: int, new: Collection[str] = (), pinned: Iterable[str] = ()
) -> None:
    """The sample, or without a product list what the store lists; the pinned; and those at fault.

    `new` are the handles that the list did not have on the last visit.
    """
    urls = [audit.product_url(product) for product in audit.sample]
    if not audit.products:
        found = audit.listed.get("product") or [u for u in audit.links if role_of(u) == "product"]
        urls = audit.next_of(f"{audit.task.name} products", found, most)
    urls += (url for url in pinned if role_of(url) == "product")
    await _Products(audit, urls, new).run([*urls, *reopened(audit, "product", urls)])


def compare(audit: StoreAudit, source: str, stated: Iterable[tuple[str, list[Variant]]]) -> None:
    """Holds what a source says of products, by handle, against the product list."""
    known = [(source, said, audit.products[h]) for h, said in stated if h in audit.products]
    audit.market.learn(known)
    disagreements = 0
    for _, variants, listed in known:
        before = len(audit.report.found)
        url = audit.product_url(listed)
        audit.examine(Statement(url, source, variants, listed, audit.market.listed))
        disagreements += len(audit.report.found) > before
        if disagreements == MOST_DISAGREEMENTS:
            return


class _Products(Round):
    role = "product"

    def __init__(self, audit: StoreAudit, chosen: list[str], new: Collection[str]) -> None:
        super().__init__(audit)
        self._chosen, self._new = chosen, new

    async def before_second_look(self) -> None:
        """The merchant may have changed or retired a product since the list was read."""
        await super().before_second_look()
        if pages := self.audit.has_all_products and len(self.audit.products) // PAGE_SIZE + 1:
            with self.audit.apart():
                await read_catalogue(self.audit, pages + 1)

    async def open(self, reading: Reading, response: Response) -> ShopPage | None:
        audit, url = self.audit, reading.url
        listed = audit.products.get(handle_in(url))
        if not listed and not audit.has_all_products and (listed := await self._one(url)):
            audit.products[listed.handle] = listed
        is_elsewhere = handle_in(response.url) != handle_in(url)
        is_meant = listed or url in audit.pinned or (url in self._chosen and not audit.products)
        # An app may send customers on from what is sold out.
        is_retired = is_elsewhere and not (listed and listed.available) and url not in audit.pinned
        if is_retired or (response.status in responses.GONE and not is_meant):
            audit.report.close(url)
        elif is_elsewhere and response.status < 400 and role_of(response.url) != "product":
            audit.examine(Answered(url, response.status))
            reading.sight.note("address", leads_to(response.url))
        else:
            return await super().open(reading, response)
        return None

    async def judge(self, reading: Reading, page: ShopPage) -> None:
        sight, data = reading.sight, offers.in_structured_data(page)
        currency = shopify.shown_currency(page.document) or self.audit.market.own
        if not (view := self.view(reading, page)):
            return
        if not (listed := self.audit.products.get(handle_in(reading.url))):
            sight.note("content", emptiness(page, view))
            return
        self._drop_cards(view, listed)
        button = buy_button(view, listed)
        is_named = button.state not in (State.MISSING, State.WRONG_ITEM)
        # Another handle may be a translation, which the variants' ids would show.
        ids = {each.id for each in data if each.id}
        is_other = ids.isdisjoint(each.id for each in listed.variants) if ids else not is_named
        if handle_in(page.final_url) != listed.handle and is_other:
            sight.meets.clear()
            sight.note("address", leads_to(page.final_url))
            return
        expected = (listed.prices, Product("", "", data).prices)
        is_for_sale = listed.available and button.state is not State.MISSING
        stated = shown_price.on_page(view, currency, expected, is_for_sale)
        is_named = (
            is_named or _names(view, listed) or any(v.is_among(listed.prices) for v in stated)
        )
        is_shown = is_named and not view.is_blank
        if not sight.note("content", "" if is_shown else _absence(page, view, listed)):
            return
        self._note_price_and_button(sight, view, listed, bool(stated), button.state)
        # A free product shows no amount, so any that is found is something else.
        stated = stated if all(listed.prices) else []
        stock = Variant(button.variant, available=False if button.state is State.SOLD_OUT else None)
        data = [each._replace(currency=each.currency or currency) for each in data]
        reading.statements = [
            Statement(reading.url, THE_DATA, data, listed, "", shown_in=currency),
            Statement(reading.url, THE_PAGE, [*stated, stock], listed, "", shown_in=currency),
        ]

    async def compare(self, readings: list[Reading]) -> None:
        market = self.audit.market
        market.learn((s.about, s.stated, s.listed) for each in readings for s in each.statements)
        for reading in filter(lambda each: each.statements, readings):
            data, page = (replace(each, currency=market.listed) for each in reading.statements)
            reading.statements = [data, page]
            if page.shown_in and page.currency and page.shown_in != page.currency:
                reading.statements = await self._in_other_market(data, page)

    async def _in_other_market(self, data: Statement, page: Statement) -> list[Statement]:
        """The list's figures are of no use here, but the page's own market has two more sources."""
        currency, own = page.shown_in, await self._one(page.url)
        if own and own.prices != page.listed.prices:
            source = f"/products/{own.handle}.js"
            return [
                replace(s, listed=own, currency=currency, listed_in=source) for s in (data, page)
            ]
        if same := [each for each in data.stated if each.currency == currency and each.price]:
            listed = page.listed._replace(variants=same)
            page = replace(page, listed=listed, currency=currency, listed_in=THE_DATA)
        return [data, page]

    async def _one(self, url: str) -> Product | None:
        address = f"{url.partition('?')[0].rstrip('/')}.js"
        response = await self.fetch(address)
        return shopify.read_product(parse(response.body), in_cents=True) if response else None

    def _drop_cards(self, view: View, listed: Product) -> None:
        """Another product's price and button must not pass for this one's."""
        others = []
        for handle, card in cards(view, _MOST_CARDS, listed.handle, listed.title):
            figures = shown_price.written(outline(card).lines, "")
            other = self.audit.products.get(handle)
            own = set(listed.prices).difference(other.prices if other else ())
            # A link may stand beside this product's own price or form.
            is_own = any(each.is_among(own) for each in figures) or any(
                node.attrs.get("value") == each.id
                for node in card.css('[name="id"], option')
                for each in listed.variants
            )
            if not is_own:
                others.append(card)
        view.drop(others)

    def _note_price_and_button(
        self, sight: Sight, view: View, listed: Product, has_price: bool, button: State
    ) -> None:
        title, lines = listed.title[:100], view.lines
        sight.spared = {"price", "button"}
        # A theme may open on a first variant that is sold out, with no price or button for it.
        offers_none = button in (State.MISSING, State.SOLD_OUT)
        if not listed.available or (offers_none and not listed.variants[0].available):
            return
        # A form that has never had the field may get its variant in a way that we do not know.
        is_unclear = button is State.NO_FIELD and self.before(sight.url).get("button") != SHOWN
        if not is_unclear and button is not State.SOLD_OUT:
            sight.note("button", button.value and f"{title} is in stock, but {button.value}.")
        if all(each.price for each in listed.variants):
            shows = "0" if not has_price and shown_price.shows_zero(lines) else phrase("no price")
            sight.note("price", "" if has_price else f"The page of {title} shows {shows}.")
        if sight.lacks and (error := THEME_ERROR("\n".join(lines))):
            sight.lacks = {
                n: phrase(f"{said} It says “{error[0]}”") for n, said in sight.lacks.items()
            }
        elif len(sight.lacks) == 2 and button is State.MISSING:
            # As for a product that is sold on request.
            sight.excuses = dict.fromkeys(sight.lacks, "info")
        elif listed.handle in self._new or NEVER in self.before(sight.url).values():
            sight.excuses = dict.fromkeys(sight.lacks, "warning")


def _names(view: View, product: Product) -> bool:
    """A theme may split a title, or shorten it."""
    title, shown = (
        _WORDS(normalize("NFKC", text).casefold()) for text in (product.title, " ".join(view.lines))
    )
    return len(set(title).intersection(shown)) * 2 >= len(set(title))


def _absence(page: ShopPage, view: View, product: Product) -> str:
    title = product.title[:100]
    return emptiness(page, view) or phrase(
        f"It has neither the name, the price nor the form of {title}."
    )
