"""The keys see a store as its owner does, so plugins show them what they hide from a visitor."""

import re
from collections.abc import Collection
from html import escape, unescape

from kodybot.errors import Unread
from spiders.todas.migration.records import Product, Texts
from spiders.todas.migration.woocommerce import PRODUCTS, VISITORS_PRODUCTS, Api, Closed

# WordPress makes a player of a bare address, and leaves that out of what it gives a visitor.
_NOT_WORDS = re.compile(r"<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>|https?://[^\s<]*", re.DOTALL | re.I)
_TARGET = re.compile(r"""<(?:a|img)\s[^<>]*?\b(?:href|src)=["']([^"'?<>]*)""")
_IS_DRAWN = re.compile(r"\[[a-z][\w-]*+[\s\]/]|<!-- wp:", re.IGNORECASE).search
_EMBEDDED = re.compile(r"\[embed\b[^\[\]]*\]\s*(https?://[^\s\[<]+)")


class Visitor:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.is_shut_out = False

    async def compare(self, products: list[Product]) -> None:
        """Notes how a visitor sees each, and takes that text where it says something else."""
        readable = {each.id: each for each in products if not each.unreadable}
        public = {id_: each for id_, each in readable.items() if each.is_public}
        if self.is_shut_out:
            return
        try:
            seen = await self._texts(VISITORS_PRODUCTS, public)
            # A store that hides what is sold out lists it only on request.
            unseen = [id_ for id_ in public if id_ not in seen]
            seen |= await self._texts(VISITORS_PRODUCTS, unseen, stock_status="outofstock")
            typed = await self._texts(PRODUCTS, readable, context="edit")
        except Closed:
            self.is_shut_out = True
            return
        except Unread:
            for product in public.values():
                product.to_visitors = "unknown"
            return
        for product in public.values():
            if product.id not in seen:
                product.to_visitors = "missing"
                continue
            for name in ("description", "short_description"):
                text = getattr(seen[product.id], name)
                # The Store API strips frames and styles, so its text is only taken if need be.
                may_differ = _IS_DRAWN(getattr(typed.get(product.id, product), name))
                if may_differ and _content(text) != _content(getattr(product, name)):
                    setattr(product, name, text)
                    product.to_visitors = "other text"
        for product in readable.values():
            # The API drops this shortcode, and its address with it.
            for url in _EMBEDDED.findall(typed.get(product.id, product).description):
                if unescape(url) not in unescape(product.description):
                    product.description += f"\n<p>{escape(unescape(url))}</p>"

    async def _texts(self, route: str, wanted: Collection[int], **query: str) -> dict[int, Texts]:
        if not wanted:
            return {}
        ids = ",".join(map(str, wanted))
        found, total = await self._api.all(Texts, route, include=ids, **query)
        if len(found) != total or any(each.id not in wanted for each in found):
            raise Unread("it gave other products than those asked for")
        return {each.id: each for each in found}


def _content(html: str) -> set[str]:
    # Not the shortest words, as WordPress's typography rewrites 2x3 and (tm).
    words = re.findall(r"[^\W\d_]{3,}|\d{3,}", unescape(_NOT_WORDS.sub(" ", html)))
    return {*words, *_TARGET.findall(html)}
