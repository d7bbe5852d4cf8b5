"""A page's readable content as Markdown, with its headings, lists, tables, code and links.

It is written from the tree, and holds the same text nodes as the readable text does.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from math import inf
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document
from kodybot.parsing.markdown.blocks import Block, Container, List, joined, list_of
from kodybot.parsing.markdown.spans import CODE, Piece, Style, inline, paragraph_line, ticks_for
from kodybot.parsing.markdown.table import data_rows, table_lines
from kodybot.parsing.notation import MARKED_TAGS, REPLACED_TAGS, marks, replacement
from kodybot.parsing.outline import BLOCK_TAGS, HEADINGS, follows_link, is_hidden, is_skipped
from kodybot.parsing.text import Content, find_content
from kodybot.web.urls import MAX_LENGTH, resolve

_BLOCKS = frozenset(BLOCK_TAGS) - {"br", "button"}
_APART = frozenset("td th label button img input".split())
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_CODE_TAGS = frozenset("code kbd samp tt".split())
_STRUCK_TAGS = frozenset("del s strike".split())
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode )"
    r"(?!(?:default|none)\b)([\w+#-]{1,30})"
).search
_IS_LANGUAGE = re.compile(r"[\w+#-]{1,30}").fullmatch
_DEEPEST_NESTING = 12
# Characters of addresses. More than any item keeps, and a page can repeat one without end.
_MOST_LINKED = 2_000_000


class _Place(NamedTuple):
    containers: tuple[Container, ...] = ()
    in_list: List | None = None
    heading: str = ""
    style: Style = Style()


def take_markdown(page: Document, length: float = inf, found: Content | None = None) -> str:
    """It ends soon after `length` characters, so it is longer than that only if there is more."""
    found = found or find_content(page, traced=True)
    writer = _Writer(page, found.text_nodes, found.is_revealed)
    return joined(writer.blocks(found.root, _Place()), length)


class _Writer:
    def __init__(self, page: Document, text_nodes: set[int], is_revealed: bool) -> None:
        self.page = page
        self.text_nodes = text_nodes
        self.is_revealed = is_revealed
        self.room_for_links = _MOST_LINKED

    def blocks(
        self, root: LexborNode, place: _Place, in_cell: bool = False, flat: bool = False
    ) -> Iterator[Block]:
        """With `flat`, tables are written as paragraphs."""
        lines: list[list[Piece]] = [[]]
        where: _Place | None = None
        # No recursion, as a page may nest deeper than Python does. None ends a block.
        stack: list[tuple[LexborNode | str | None, _Place]] = [(None, place)]
        stack += _inside(root, place)
        while stack:
            node, place = stack.pop()
            if node is None:
                if where:
                    yield from _paragraph(lines, where, in_cell)
                lines, where = [[]], None
            elif isinstance(node, str):
                lines[-1].append(Piece(node, place.style))
            elif node.is_text_node or node.tag in REPLACED_TAGS:
                text = self._text(node)
                lines[-1].append(Piece(text, self._style(place.style)))
                if not where and text.strip():
                    where = place
            elif not self._is_shown(node):
                continue
            elif (tag := node.tag) == "br":
                lines.append([])
            elif tag in ("pre", "table") and (where or lines[-1]):
                stack += (node, place), (None, place)
            elif tag == "pre":
                yield from self._code(node, place, in_cell)
            elif tag == "table" and not flat and (groups := data_rows(node, self._is_shown)):
                if table := table_lines(groups, lambda cell: self._cell(cell, place)):  # noqa: B023
                    yield from self._captions(node, place)
                    yield Block(table, place.containers)
                else:
                    yield from self.blocks(node, place, flat=True)
            else:
                within = self._within(node, place)
                before, after = _edges(node, place)
                stack += [(after, place)] * (after != "")
                stack += _inside(node, within)
                stack += [(before, place)] * (before != "")

    def _is_shown(self, node: LexborNode, in_code: bool = False) -> bool:
        if is_skipped(node.tag or "", self.is_revealed):
            return False
        return self.is_revealed or not is_hidden(node.attributes, in_code)

    def _text(self, node: LexborNode) -> str:
        text = node.text_content
        if node.mem_id in self.text_nodes:
            return replacement(node) if text is None else text
        return " " * (node.tag == "img") if text is None else text * text.isspace()

    def _style(self, style: Style) -> Style:
        self.room_for_links -= len(style.link)
        return style if self.room_for_links > 0 else style._replace(link="")

    def _within(self, node: LexborNode, place: _Place) -> _Place:
        tag, style, attributes = node.tag or "", place.style, node.attrs
        if tag in HEADINGS:
            return place._replace(heading="#" * int(tag[1]) + " ")
        if tag in ("ul", "ol", "menu"):
            # A list right inside another belongs to the item before it.
            item = place.in_list and place.in_list.last
            if item and item not in place.containers and len(place.containers) < _DEEPEST_NESTING:
                place = place._replace(containers=(*place.containers, item))
            return place._replace(in_list=list_of(node))
        if tag in ("li", "blockquote") and len(place.containers) < _DEEPEST_NESTING:
            is_item = tag == "li"
            inner = (place.in_list or List()).item(node) if is_item else Container("> ", "> ")
            return place._replace(containers=(*place.containers, inner))
        if tag in _CODE_TAGS:
            style = style._replace(mark=CODE)
        elif tag in _MARKS and not style.mark:
            style = style._replace(mark=_MARKS[tag])
        elif tag == "a" and self.room_for_links > 0:
            style = style._replace(link=self._address(attributes.get("href") or "", place))
        if tag in _STRUCK_TAGS or "line-through" in (attributes.get("style") or ""):
            style = style._replace(is_struck=True)
        return place if style is place.style else place._replace(style=style)

    def _address(self, href: str, place: _Place) -> str:
        href = href.strip()
        if href in ("", "#") or len(href) > MAX_LENGTH or (place.heading and href[0] == "#"):
            return ""
        if href.lower().startswith(("mailto:", "tel:")):
            address = href
        elif address := resolve(href, self.page.base) or "":
            address += "".join(href.partition("#")[1:])
        return quote(address, safe="%/:?#[]@!$&'*+,;=")

    def _code(self, node: LexborNode, place: _Place, in_cell: bool) -> Iterator[Block]:
        pieces = ["\n"]
        stack: list[LexborNode | str | None] = [node]
        while stack:
            if (inner := stack.pop()) is None:
                # The edge of a block, which ends a line unless that has just ended.
                pieces += "\n" * (not pieces[-1].endswith("\n"))
            elif isinstance(inner, str):
                pieces += inner
            elif inner.is_text_node or inner.tag in REPLACED_TAGS:
                pieces += filter(None, [self._text(inner)])
            elif inner.tag == "br":
                pieces.append("\n")
            elif self._is_shown(inner, in_code=True):
                before, after = ("", "") if inner.tag == "a" else _edges(inner, _Place())
                stack += after, *reversed(list(inner.iter(include_text=True))), before
        lines = "".join(pieces).replace("\xa0", " ").rstrip().split("\n")
        if not (lines := lines[len(list(takewhile(lambda line: not line.strip(), lines))) :]):
            return
        if in_cell:
            yield Block([inline([Piece(line, Style(CODE))]) for line in lines], place.containers)
        else:
            fence = ticks_for("\n".join(lines), 3)
            yield Block([fence + _language(node), *lines, fence], place.containers)

    def _captions(self, table: LexborNode, place: _Place) -> Iterator[Block]:
        for child in table.iter():
            if child.tag == "caption":
                yield from self.blocks(child, place, flat=True)

    def _cell(self, cell: LexborNode, place: _Place) -> str:
        blocks = self.blocks(cell, _Place(style=place.style), in_cell=True, flat=True)
        return "<br>".join(filter(None, map(str.strip, joined(blocks).split("\n"))))


def _inside(node: LexborNode, place: _Place) -> list[tuple[LexborNode | str | None, _Place]]:
    return [(child, place) for child in reversed(list(node.iter(include_text=True)))]


def _edges(node: LexborNode, place: _Place) -> tuple[str | None, str | None]:
    """The text before and after an element's own, or None where it is a block."""
    tag = node.tag
    if tag in _BLOCKS and not place.heading:
        return None, None
    if tag in _BLOCKS or tag in _APART:
        return " ", " "
    if tag in MARKED_TAGS:
        return marks(node)
    return " " * (tag == "a" and follows_link(node)), ""


def _paragraph(pieces: list[list[Piece]], place: _Place, in_cell: bool) -> Iterator[Block]:
    lines = list(filter(None, map(inline, pieces)))
    if lines and place.heading and not in_cell:
        title = re.sub(r"(?<!\S)(?=#+$)", r"\\", " ".join(lines))
        lines = [place.heading + title]
    elif lines and not in_cell:
        *broken, last = map(paragraph_line, lines)
        lines = [*(f"{line}  " for line in broken), last]
    if lines:
        yield Block(lines, place.containers)


def _language(pre: LexborNode) -> str:
    """Highlighters name it on the code, on the block, or on one of two elements around it."""
    code, parent = next((each for each in pre.iter() if each.tag == "code"), None), pre.parent
    for node in (code, pre, parent, parent and parent.parent):
        if node and node.is_element_node:
            named = node.attrs.get("data-language") or node.attrs.get("data-lang") or ""
            if _IS_LANGUAGE(named):
                return named
            if found := _LANGUAGE(node.attrs.get("class") or ""):
                return found[1]
    return ""
