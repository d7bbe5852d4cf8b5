"""Whether the home page shows the store, and leads customers on to its products."""

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.parsing.shop_page import ShopPage
from kodybot.todas.audit import StoreAudit
from kodybot.todas.dead_ends import emptiness, leads_to
from kodybot.todas.steps.rounds import Reading, Round
from kodybot.utils.phrases import phrase
from kodybot.web.urls import site_of

_TO_COLLECTIONS = 'a[href*="/collections"]:not([href*="/products/"])'
_TO_PRODUCTS = 'a[href*="/products/"], form[action*="/cart/add"]'
_FEW_PRODUCTS = 2


async def judge_home_page(audit: StoreAudit, home: Response | None) -> bool:
    """False if it fails its customers. `home` has had the checks of single pages."""
    before = len(audit.report.found)
    await _Home(audit, home).run([audit.store.url])
    return not any(each.severity == "error" for each in audit.report.found[before:])


class _Home(Round):
    role = "home"

    def __init__(self, audit: StoreAudit, home: Response | None) -> None:
        super().__init__(audit)
        self._first = [home]

    async def fetch(self, url: str) -> Response | None:
        return self._first.pop() if self._first else await super().fetch(url)

    async def open(self, reading: Reading, response: Response) -> ShopPage | None:
        try:
            return ShopPage(reading.url, self.audit.task.page_in(response), role="home")
        except Unread:
            return None

    async def judge(self, reading: Reading, page: ShopPage) -> None:
        audit, sight, tree = self.audit, reading.sight, page.document.tree
        # A closed menu counts, so this comes before the view, which has no menus.
        has_menu, has_product = (bool(tree.css_first(s)) for s in (_TO_COLLECTIONS, _TO_PRODUCTS))
        if not (view := self.view(reading, page)):
            return
        is_elsewhere = not audit.owns(page.final_url) and site_of(page.final_url) != site_of(
            page.url
        )
        if is_elsewhere and not (has_menu or has_product):
            sight.meets.clear()
            sight.note("address", leads_to(page.final_url))
        elif sight.note("content", emptiness(page, view)):
            is_enough = has_menu or (has_product and 0 < len(audit.products) <= _FEW_PRODUCTS)
            lost = phrase("any collection") if has_product else phrase("any collection or product")
            sight.note("menu", "" if is_enough else f"It has no link to {lost}.")
            if has_product or not audit.products:
                sight.excuses["menu"] = None
            elif view.links:
                sight.excuses["menu"] = "warning"
