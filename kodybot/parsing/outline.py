"""Part of a page as lines of text and the elements that hold them, from one walk over its tree.

The walk never enters what is hidden, so its cost follows the text, and it changes nothing.
"""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import MAX_DEPTH, too_deep
from kodybot.parsing.notation import MARKED_TAGS, REPLACED_TAGS, marks, replacement

# Far more than any item keeps. What follows them is not read.
MAX_LINES = 60_000

UNSEEN_TAGS = (
    "script style template noscript svg iframe object canvas audio video datalist title"
).split()
BLOCK_TAGS = (
    "address article aside blockquote br button caption center dd details dialog div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main"
    " menu nav ol option p pre section select summary table textarea tr ul"
).split()
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())

_INLINE, _LINK, _BLOCK, _APART, _MARKED, _REPLACED, _FIELD, _SKIPPED = range(8)
_KINDS = {
    **dict.fromkeys(BLOCK_TAGS, _BLOCK),
    **dict.fromkeys(UNSEEN_TAGS, _SKIPPED),
    **dict.fromkeys("-comment nav dialog noembed noframes rp".split(), _SKIPPED),
    **dict.fromkeys(("td", "th", "label"), _APART),
    **dict.fromkeys(MARKED_TAGS, _MARKED),
    **dict.fromkeys(REPLACED_TAGS, _REPLACED),
    **dict.fromkeys(("input", "select", "textarea"), _FIELD),
    "a": _LINK,
}
_KINDS_REVEALED = {**_KINDS, "noscript": _BLOCK, "nav": _BLOCK}
# Their lines are theirs, whatever blocks they are made of.
_WHOLE = HEADINGS | {"pre"}
_PLAIN = frozenset(("p", "li", "tr", "dd", "dt"))
_PERMALINKS = frozenset("¶#§🔗\uf0c1")
hides = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)").search
_SPOKEN = frozenset(
    "sr-only visually-hidden u-visually-hidden visuallyhidden screen-reader-text".split()
)
_LINE_NUMBERS = frozenset("ln lnt lineno linenos line-number".split())
# A formula once more, laid out for the eye, and the column of numbers beside code.
_DECORATION = frozenset(("katex-html", "linenos", "rouge-gutter gl"))
WITHIN_WORDS = re.compile("[\xad\u200b\u2060\ufeff]")

Attributes = dict[str, str | None]
Region = tuple[int, int, str, Attributes]
"""An element's first line, the line after its last, its tag and its attributes."""


class Outline(NamedTuple):
    lines: list[str]
    linked: list[int]
    """How many characters of each line are in links."""
    tags: list[str]
    """The heading or code block that each line is in, else the innermost block."""
    regions: list[Region]
    """Inner elements come before those around them. Lines with no attributes are left out."""
    images: list[int]
    """The line that each image is in or before."""
    fields: list[int]
    """The line that each field of a form is in or after."""


def outline(
    root: LexborNode, reveal: bool = False, sources: dict[int, int] | None = None
) -> Outline:
    """With `reveal`, it includes what waits for a script to show it, or stands in for one.

    `sources` is given the line that each node's text went to, by the node's `mem_id`.
    """
    lines, linked, tags, regions, images, fields = found = Outline([], [], [], [], [], [])
    kind_of = (_KINDS_REVEALED if reveal else _KINDS).get
    stack: list[tuple[LexborNode, int, str, Attributes, int, str]] = []
    pieces: list[str] = []
    open_links = in_links = 0
    block, has_room = "", True

    def end_line() -> None:
        nonlocal in_links, has_room
        text = "".join(pieces)
        if text := text.lstrip("\n").rstrip() if block == "pre" else tidy(text):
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
            if kind == _BLOCK:
                if pieces:
                    end_line()
                block = outer
            elif kind == _LINK:
                open_links -= 1
            elif kind == _MARKED:
                pieces.append(marks(node)[1])
            if (end := len(lines)) > start and (attributes or tag not in _PLAIN or end > start + 1):
                regions.append((start, end, tag, attributes))
        elif (text := node.text_content) is not None:
            if (pieces or block == "pre" or not text.isspace()) and not (
                open_links and text in _PERMALINKS
            ):
                pieces.append(text)
                if open_links:
                    in_links += len(text.strip()) + 1
                if sources is not None:
                    sources[node.mem_id] = len(lines)
        elif (kind := kind_of(tag := node.tag or "", _INLINE)) <= _MARKED:
            child = node.first_child
            attributes = {} if child is None else node.attributes
            if not attributes or reveal or not is_hidden(attributes, block == "pre"):
                if pieces and kind:
                    if tag == "button" and block == "p":
                        kind = _INLINE
                    elif kind == _BLOCK:
                        end_line()
                    elif kind == _APART or (
                        kind == _LINK and block != "pre" and follows_link(node)
                    ):
                        pieces.append(" ")
                if child is not None and has_room:
                    if kind == _LINK and "href" not in attributes:
                        kind = _INLINE
                    stack.append((node, kind, tag, attributes, len(lines) + bool(pieces), block))
                    if len(stack) > MAX_DEPTH:
                        raise too_deep()
                    if kind == _BLOCK:
                        if block not in _WHOLE or tag == "pre":
                            block = tag
                    elif kind == _LINK:
                        open_links += 1
                    elif kind == _MARKED:
                        pieces.append(marks(node)[0])
                    node = child
                    continue
        elif kind == _REPLACED:
            if text := replacement(node):
                pieces.append(text)
                if sources is not None:
                    sources[node.mem_id] = len(lines)
            elif tag == "img":
                images.append(len(lines))
                if pieces:
                    pieces.append(" ")
        elif kind == _FIELD and node.attrs.get("type") not in ("hidden", "checkbox", "radio"):
            fields.append(len(lines) - (not pieces))
            if pieces:
                pieces.append(" ")
        node = node.next if has_room else None
    end_line()
    return found


def tidy(text: str) -> str:
    text = text.strip()
    # Most lines are tidy already, and looking is much cheaper than splitting.
    if "  " not in text and text.isprintable():
        return text
    return " ".join((text if text.isascii() else WITHIN_WORDS.sub("", text)).split())


def follows_link(node: LexborNode) -> bool:
    """Links side by side are set apart by their style."""
    return (before := node.prev) is not None and before.tag == "a"


def is_skipped(tag: str, reveal: bool) -> bool:
    return tag != "input" and (_KINDS_REVEALED if reveal else _KINDS).get(tag, _INLINE) >= _FIELD


def is_hidden(attributes: Attributes, in_code: bool) -> bool:
    if ("hidden" in attributes and attributes["hidden"] != "until-found") or (
        "style" in attributes and hides(attributes["style"] or "")
    ):
        return not opens_on_click(attributes)
    if "class" not in attributes or not (classes := attributes["class"]):
        return False
    if in_code:
        return classes in _LINE_NUMBERS
    if "sr-only" in classes or "visually" in classes or "screen-reader" in classes:
        return "not-sr-only" not in classes and not _SPOKEN.isdisjoint(classes.split())
    return classes in _DECORATION


def opens_on_click(attributes: Attributes) -> bool:
    """Another tab, or a folded part."""
    role = attributes.get("role")
    return role == "tabpanel" or (role == "region" and "aria-labelledby" in attributes)
