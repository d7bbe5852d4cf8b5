"""Part of a page as lines of text and the elements that hold them, from one walk over its tree.

The walk never enters what is hidden, so its cost follows the text, and it changes nothing.
"""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import MAX_DEPTH, too_deep

# Far more than any item keeps. What follows them is not read.
MAX_LINES = 60_000

UNSEEN_TAGS = (
    "script style template noscript svg iframe object canvas audio video datalist title"
).split()
BLOCK_TAGS = (
    "address article aside blockquote br button caption center dd details dialog div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol"
    " option p pre section select summary table textarea tr ul"
).split()

_TEXT, _SKIPPED, _BLOCK, _LINK, _APART, _INLINE = range(6)
_KINDS = {
    **dict.fromkeys(BLOCK_TAGS, _BLOCK),
    **dict.fromkeys(UNSEEN_TAGS, _SKIPPED),
    **dict.fromkeys("-comment nav select textarea dialog noembed noframes".split(), _SKIPPED),
    **dict.fromkeys(("td", "th", "label", "img"), _APART),
    "-text": _TEXT,
    "a": _LINK,
}
_KINDS_REVEALED = {**_KINDS, "noscript": _BLOCK}
_HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden", re.IGNORECASE).search

Attributes = dict[str, str | None]
Region = tuple[int, int, str, Attributes]
"""An element's first line, the line after its last, its tag and its attributes."""


class Outline(NamedTuple):
    lines: list[str]
    linked: list[int]
    """How many characters of each line are in links."""
    tags: list[str]
    """The innermost block around each line."""
    regions: list[Region]
    """Inner elements come before those around them. Paragraphs with no attributes are left out."""


def outline(root: LexborNode, reveal: bool = False) -> Outline:
    """With `reveal`, it includes what waits for a script to show it, or stands in for one."""
    lines, linked, tags, regions = found = Outline([], [], [], [])
    kind_of = (_KINDS_REVEALED if reveal else _KINDS).get
    stack: list[tuple[LexborNode, int, str, Attributes, int, str]] = []
    pieces: list[str] = []
    open_links = in_links = 0
    block, has_room = "", True

    def end_line() -> None:
        nonlocal in_links, has_room
        if text := _tidy("".join(pieces), block):
            lines.append(text)
            linked.append(in_links and min(in_links, len(text)))
            tags.append(block)
            has_room = len(lines) < MAX_LINES
        pieces.clear()
        in_links = 0

    # This loop is the crawler's hottest, so it calls as little as it can.
    node = root.first_child
    while node is not None or stack:
        if node is None:
            node, kind, tag, attributes, start, outer = stack.pop()
            if kind == _BLOCK and pieces:
                end_line()
            elif kind == _LINK:
                open_links -= 1
            block = outer
            if len(lines) > start and (attributes or tag != "p"):
                regions.append((start, len(lines), tag, attributes))
        elif (kind := kind_of(tag := node.tag or "", _INLINE)) == _TEXT:
            text = node.text_content or ""
            if pieces or not text.isspace():
                pieces.append(text)
                if open_links:
                    in_links += len(text.strip()) + 1
        elif kind != _SKIPPED:
            child = node.first_child
            attributes = {} if child is None else node.attributes
            if reveal or not attributes or not _is_hidden(attributes):
                if pieces:
                    if kind == _BLOCK:
                        end_line()
                    elif kind == _APART or (kind == _LINK and _follows_link(node)):
                        pieces.append(" ")
                if child is not None and has_room:
                    if kind == _LINK and "href" in attributes:
                        open_links += 1
                    elif kind == _LINK:
                        kind = _INLINE
                    stack.append((node, kind, tag, attributes, len(lines) + bool(pieces), block))
                    if len(stack) > MAX_DEPTH:
                        raise too_deep()
                    if kind == _BLOCK:
                        block = tag
                    node = child
                    continue
        node = node.next if has_room else None
    end_line()
    return found


def _tidy(text: str, block: str) -> str:
    if block == "pre":
        return text.lstrip("\n").rstrip()
    text = text.strip()
    # Most lines are tidy already, and looking is much cheaper than splitting.
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def _follows_link(node: LexborNode) -> bool:
    return (before := node.prev) is not None and before.tag == "a"


def _is_hidden(attributes: Attributes) -> bool:
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        return True
    if (style := attributes.get("style")) and _HIDING_STYLE(style):
        return True
    classes = attributes.get("class") or ""
    return ("sr-only" in classes and "not-sr-only" not in classes) or "visually-hidden" in classes
