"""One HTML page, parsed once."""

import re
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kodybot.errors import Unread
from kodybot.web.urls import resolve

MAX_DEPTH = 1000

# Parsing is quadratic in depth. With fewer tags than this, it takes under a second at worst.
_SAFE_TAGS = 12_000
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+")
_NEVER_LEFT_OPEN = frozenset(
    "area base br col embed hr img input link meta param source track wbr"
    " a p li dd dt option tr td th tbody thead".split()
)
_SHAPES = frozenset("path use circle rect line polygon polyline ellipse stop".split())
_SAMPLE = 100
_CANONICAL = 'link[rel~="canonical" i][href]'


class Document:
    def __init__(self, html: str, url: str) -> None:
        self.url = url
        if html.count("<") > _SAFE_TAGS and _nests_beyond(html, _SAFE_TAGS // 2):
            raise too_deep()
        self.tree = LexborHTMLParser(html)

    @cached_property
    def title(self) -> str:
        """The title element's text, else the first main heading's."""
        node = self.tree.css_first("title")
        if node and node.parent and node.parent.tag == "head" and (title := squeeze(node.text())):
            return title
        titles = (squeeze(node.text()) for node in self.tree.css("title:not(svg title), h1"))
        return next(filter(None, titles), "")

    @cached_property
    def base(self) -> str:
        node = self.tree.css_first("base[href]")
        return (node and resolve(node.attrs.get("href"), self.url)) or self.url

    @cached_property
    def meta(self) -> list[tuple[str, str]]:
        """Each meta tag's name in lower case, and its content."""
        tags = (node.attributes for node in self.tree.tags("meta"))
        return [
            (name.strip().lower(), tag.get("content") or "")
            for tag in tags
            if (name := tag.get("name") or tag.get("property") or tag.get("http-equiv"))
        ]

    def meta_value(self, *names: str) -> str | None:
        values = dict(reversed(self.meta))
        return next(filter(None, map(values.get, names)), None)

    @property
    def language(self) -> str:
        """The declared language tag in lower case, or nothing."""
        root = self.tree.root
        declared = (root and root.attrs.get("lang")) or self.meta_value("og:locale") or ""
        return declared.strip().lower().replace("_", "-")

    @property
    def canonical(self) -> str | None:
        """The one in the head: search engines ignore any other."""
        head = self.tree.head
        node = head.css_first(_CANONICAL) if head else None
        # A tracking image in <noscript> ends the head here, but not in a browser.
        if not node and head and head.last_child and head.last_child.tag == "noscript":
            node = self.tree.css_first(_CANONICAL)
        return resolve(node.attrs.get("href"), self.base) if node else None

    def followable_hrefs(self) -> list[str]:
        links = self.tree.css('a[href]:not([rel~="nofollow" i]), area[href]')
        return [node.attrs.sget("href") for node in links]


def squeeze(text: str) -> str:
    return " ".join(text.split())


def too_deep() -> Unread:
    return Unread(f"its HTML is nested more than {MAX_DEPTH} deep")


def check_depth(root: LexborNode) -> None:
    """Raises `Unread` for a tree too deep to extract text from in reasonable time.

    The last levels of a deep branch are neighbours in document order, so a sample finds them.
    """
    for sampled in root.css("*")[::_SAMPLE]:
        node: LexborNode | None = sampled
        for _ in range(MAX_DEPTH):
            if not (node := node and node.parent):
                break
        else:
            raise too_deep()


def _nests_beyond(html: str, depth: int) -> bool:
    """An estimate from the tags alone, for markup that is not safe to parse yet."""
    open_tags: dict[str, int] = {}
    total = 0
    for found in _TAG.finditer(html):
        name = found[2].lower()
        if name in _NEVER_LEFT_OPEN or (name in _SHAPES and found[0].endswith("/")):
            continue
        count = open_tags.get(name, 0)
        step = -min(count, 1) if found[1] else 1
        open_tags[name] = count + step
        if (total := total + step) > depth:
            return True
    return False
