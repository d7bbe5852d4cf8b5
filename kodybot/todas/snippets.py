"""The title and description that a page offers search engines, and which page that is."""

import re
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.todas.store_notes import digest
from kodybot.web.urls import path_of, without_www

NOTE = "snippets"

_MARKET = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?(?=/|$))?").match
# What leads to a part of a list, or to a product through a collection.
_VIEWS = re.compile(
    r"/collections/[^/]+(?=/products/)|/(?:page|sida|side)/\d+$|/tagged/[^/]+$"
    r"|(/collections/[^/]+)/[^/]+$"
)


class Snippet(NamedTuple):
    role: Role
    page: str
    """The same for its variants, its later pages and its other addresses."""
    market: str
    title: str
    description: str
    """Both are empty where the page does not ask to be shown."""

    @property
    def digests(self) -> list[str]:
        """Of the page, its title and its description. Texts only meet within a market."""
        texts = (normalize("NFKC", text).casefold() for text in (self.title, self.description))
        return [digest(self.page), *(text and digest(f"{self.market} {text}") for text in texts)]


def snippet_of(page: ShopPage) -> Snippet:
    document, identity = page.document, _identity(page.final_url)
    market = f"{without_www(page.final_url)}{_prefix(page.final_url)}"
    canonical = document.canonical
    is_shown = not page.noindex and (not canonical or _identity(canonical) == identity)
    # A policy has no description of its own to set.
    description = page.description if is_shown and page.role != "policy" else ""
    title = page.title if is_shown else ""
    return Snippet(page.role, identity, f"{market} {document.language}", title, description)


def _prefix(url: str) -> str:
    found = _MARKET(path_of(url).lower())
    return found[0] if found else ""


def _identity(url: str) -> str:
    return _VIEWS.sub(r"\1", unquote(path_of(url)).lower().rstrip("/"))
