"""One HTML page, parsed once."""

from functools import cached_property

from selectolax.lexbor import LexborNode

from kodybot.errors import TooCostly, Unread
from kodybot.parsing.bounded import parse
from kodybot.utils import watchdog
from kodybot.web.urls import resolve

MAX_DEPTH, MAX_ELEMENTS = 1000, 400_000

# With fewer tags than this, a tree that was parsed quickly is neither large nor costly to search.
_FEW_TAGS = 12_000
_SAMPLE = 100
_CANONICAL = 'link[rel~="canonical" i][href]'


class Document:
    def __init__(self, html: str | bytes, url: str) -> None:
        """Bytes are in UTF-8."""
        self.url = url
        markup = html.encode(errors="ignore") if isinstance(html, str) else html
        self.tree, was_slow = parse(markup)
        if self.tree.root and (was_slow or markup.count(b"<") > _FEW_TAGS):
            _check_size(elements := self.tree.root.css("*"), _FEW_TAGS // 2)
            watchdog.hold(self, len(elements))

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

    @cached_property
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
    return TooCostly(f"its HTML is nested more than {MAX_DEPTH} deep")


def check_depth(root: LexborNode) -> None:
    """Raises `Unread` for a tree too deep to extract text from in reasonable time."""
    _check_size(root.css("*"), MAX_DEPTH)


def _check_size(elements: list[LexborNode], depth: int) -> None:
    if len(elements) > MAX_ELEMENTS:
        raise TooCostly(f"its HTML has more than {MAX_ELEMENTS:,} elements")
    # The last levels of a deep branch are neighbours in document order, so a sample finds them.
    for sampled in elements[::_SAMPLE]:
        node: LexborNode | None = sampled
        for _ in range(depth):
            if not (node := node and node.parent):
                break
        else:
            raise too_deep()
