"""Each product's and category's handle, and where an address in the old store now leads."""

import re
from unicodedata import normalize
from urllib.parse import parse_qsl, unquote

from kodybot.web.urls import path_of, without_www

_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ß": "ss", "_": "-"})
_NAMING_PARAMETERS = ("p", "page_id", "product", "product_cat", "product_tag", "s", "add-to-cart")
_SHOPIFYS_OWN = ("/collections/all", "/collections/types", "/collections/vendors")


def slug_of(name: str) -> str:
    letters = normalize("NFKD", name.lower().translate(_LETTERS))
    letters = normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", letters))
    return "-".join(re.findall(r"\w+", letters))


class Addresses:
    def __init__(self, store: str) -> None:
        self._hosts: set[str] = set()
        self._taken = set(_SHOPIFYS_OWN)
        self._moved: dict[str, str] = {}
        self.move(store, "/")

    def handle(self, kind: str, name: str, id_: int) -> str:
        """Rows with one handle become one product, so each gets its own."""
        handle = slug_of(unquote(name))[:200] or str(id_)
        while f"/{kind}/{handle}" in self._taken:
            handle += f"-{id_}"
        self._taken.add(f"/{kind}/{handle}")
        return handle

    def move(self, url: str, path: str) -> None:
        self._hosts.add(without_www(url))
        self._moved.setdefault(_page(url), path)

    def is_a_new_page(self, path: str) -> bool:
        """Below a collection, Shopify takes the rest of the path for a tag."""
        page = "/".join(path.split("/")[:3]) if path.startswith("/collections/") else path
        return unquote(page).lower() in self._taken

    def is_old(self, url: str) -> bool:
        return without_www(url) in self._hosts

    def new_path(self, url: str) -> str | None:
        return self._moved.get(_page(url)) if self.is_old(url) else None


def _page(url: str) -> str:
    """The same for all spellings of an address that WordPress leads to one page."""
    query = [pair for pair in parse_qsl(url.partition("?")[2]) if pair[0] in _NAMING_PARAMETERS]
    return f"{unquote(path_of(url)).rstrip('/')}?{query or ''}".lower()
