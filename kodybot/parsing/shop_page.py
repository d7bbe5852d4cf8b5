"""What the checks want to know of a shop's page. Each fact is read when it is first asked for."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.structured import json_ld
from kodybot.parsing.text import lines, one_line, remove, visible_copy, visible_part
from kodybot.web.directives import Directives
from kodybot.web.urls import path_of, resolve

Role = Literal["home", "product", "collection", "policy", "page"]

_ROLES: dict[Role, str] = {
    "home": r"(?:/[a-z]{2}(?:-[a-z]{2})?)?/?",
    "product": r".*/(?:products?|produkt(?:er)?)/[^/]+/?",
    "collection": r".*/(?:collections|(?:product-)?category|(?:produkt-?)?kategori)/.+",
    "policy": r".*/policies/.+",
}
_HOLDS_THINGS = ("@graph", "mainEntity", "publisher")
_ORGANIZATION = re.compile(r"Organization|Store|Business|Corporation").search


def role_of(url: str) -> Role:
    path = path_of(url).lower()
    return next((role for role, shape in _ROLES.items() if re.fullmatch(shape, path)), "page")


class ShopPage:
    def __init__(
        self,
        url: str,
        document: Document,
        headers: Iterable[tuple[str, str]] = (),
        role: Role | None = None,
    ) -> None:
        """`url` was asked for, and `headers` are as `responses.header_lines` gives them."""
        self.url, self.final_url, self.document = url, document.url, document
        self.role = role or role_of(document.url)
        self.headers = list(headers)

    @cached_property
    def title(self) -> str:
        node = self.document.tree.css_first("title:not(svg title)")
        return squeeze(node.text()) if node else ""

    @property
    def description(self) -> str:
        return self.meta("description")

    def meta(self, name: str) -> str:
        return squeeze(self.document.meta_value(name) or "")

    @cached_property
    def noindex(self) -> bool:
        return Directives.read("googlebot", self.headers, self.document.meta).noindex

    @cached_property
    def headings(self) -> list[tuple[int, str]]:
        nodes = self.document.tree.css("h1, h2, h3, h4, h5, h6")
        return [(int((node.tag or "h1")[1]), squeeze(node.text())[:100]) for node in nodes[:500]]

    @cached_property
    def hreflang(self) -> list[tuple[str, str]]:
        """Each language, with its address as written."""
        nodes = self.document.tree.css('link[rel~="alternate" i][hreflang]')
        return [(node.attrs.sget("hreflang").strip(), node.attrs.sget("href")) for node in nodes]

    @cached_property
    def images_without_alt(self) -> list[str]:
        """An empty `alt` marks decoration, and a counting pixel is no image."""
        nodes = self.document.tree.css('img:not([alt], [width="1"], [aria-hidden="true"])')
        return [node.attrs.sget("src")[:100] for node in nodes]

    @cached_property
    def links(self) -> list[str]:
        hrefs = dict.fromkeys(node.attrs.sget("href") for node in self.document.tree.css("a[href]"))
        return list(dict.fromkeys(filter(None, (resolve(h, self.document.base) for h in hrefs))))

    @cached_property
    def structured(self) -> list[Any]:
        return list(json_ld(self.document))

    @property
    def unreadable_json_ld(self) -> int:
        scripts = self.document.tree.css('script[type="application/ld+json" i]')
        return sum(bool(node.text(strip=True)) for node in scripts) - len(self.structured)

    @cached_property
    def product(self) -> dict[str, Any] | None:
        return next((t for t in _things(self.structured) if "Product" in str(t.get("@type"))), None)

    @cached_property
    def organization(self) -> dict[str, Any] | None:
        things = _things(self.structured)
        return next((thing for thing in things if _ORGANIZATION(str(thing.get("@type")))), None)

    @cached_property
    def lines(self) -> list[str]:
        """The visible text, one line for each block."""
        return lines(visible_copy(self.document))

    @cached_property
    def own_text(self) -> str:
        """The text of a policy or an article, without its heading and the theme around it."""
        page = self.document
        part = visible_part(page, ".shopify-policy__body") or visible_part(page, "main")
        part = part or visible_copy(page)
        remove(part, "h1, nav, body > header, footer")
        return one_line(part)


def _things(data: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
        data = [data[key] for key in _HOLDS_THINGS if key in data]
    if isinstance(data, list) and depth < 8:
        for entry in data:
            yield from _things(entry, depth + 1)
