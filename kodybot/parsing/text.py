"""A page's text: all that a visitor sees, or the part worth reading."""

import re
from itertools import compress
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.content import content
from kodybot.parsing.document import Document
from kodybot.parsing.notation import follows_digit, marks
from kodybot.parsing.outline import BLOCK_TAGS, HEADINGS, MAX_LINES, UNSEEN_TAGS, hides, outline

_UNSEEN = ", ".join(UNSEEN_TAGS) + (
    ', [hidden]:not([hidden="until-found"]), dialog:not([open]), .visually-hidden, .sr-only'
)
_MAYBE_UNSEEN = ':is([style*="none" i], [style*="hidden" i])'
_IN_DOUBT = f":is({_UNSEEN}, {_MAYBE_UNSEEN})"
_MAIN = 'main:not([hidden]), [role="main"]:not([hidden])'
_ARTICLE_OUTSIDE = 'article:not(main *, [role="main"] *)'
# Not white space, so that it can be told from the line ends of the source.
_BREAK = "\uffff"
_SET_APART_BY = dict.fromkeys(("td", "th", "label", "img"), " ") | dict.fromkeys(BLOCK_TAGS, _BREAK)
# Text this short, with no sentence in it, is a placeholder and gives way to a much longer one.
_THIN, _FAR_MORE = 200, 1000
_SENTENCE_END = re.compile(r"\w[.!?]$", re.MULTILINE).search


def visible_copy(page: Document) -> LexborNode:
    """A copy of the body without what is never shown, ready for `lines`."""
    return _made_visible(
        page.tree.body.clone() if page.tree.body else page.tree.create_node("body")
    )


def visible_part(page: Document, selector: str) -> LexborNode | None:
    """The first such element of a `visible_copy`. Mostly it is enough to copy that one."""
    if not (page.tree.body and (first := page.tree.body.css_first(selector))):
        return None
    in_doubt = {node.mem_id for node in page.tree.body.css(_IN_DOUBT)}
    around: LexborNode | None = first
    while around is not None and around.mem_id not in in_doubt:
        around = around.parent
    return visible_copy(page).css_first(selector) if around else _made_visible(first.clone())


def _made_visible(body: LexborNode) -> LexborNode:
    remove(body, _UNSEEN)
    for node in reversed(body.css(_MAYBE_UNSEEN)):
        if hides(node.attrs.sget("style")) and node.mem_id != body.mem_id:
            node.decompose()
    for node in body.css("sup, sub"):
        # Elsewhere "m2" is understood, and is what readers of this text look for.
        if follows_digit(node):
            before, after = marks(node)
            node.insert_before(before)
            node.insert_after(after)
    _mark_blocks(body)
    return body


def lines(node: LexborNode) -> list[str]:
    """The text in part of a `visible_copy`, one line for each block."""
    return [line for block in node.text().split(_BREAK) if (line := " ".join(block.split()))]


def one_line(node: LexborNode) -> str:
    return " ".join(lines(node))


def remove(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(f":is({selector})")):
        # `==` would compare their HTML.
        if node.mem_id != root.mem_id:
            node.decompose()


class Content(NamedTuple):
    root: LexborNode
    is_revealed: bool
    """Whether it includes what the page keeps hidden."""
    lines: list[str]
    tags: list[str]
    text_nodes: set[int]
    """The `mem_id` of each node that the lines are made of, if that was asked for."""
    is_cut: bool
    """Whether the page has more lines than are read."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def headings(self) -> list[tuple[int, int]]:
        """The number of each line of `text` that is a heading, and its level."""
        found, number = [], 0
        for line, tag in zip(self.lines, self.tags, strict=True):
            if tag in HEADINGS:
                found.append((number, int(tag[1])))
            number += line.count("\n") + 1
        return found


def find_content(page: Document, traced: bool = False) -> Content:
    """The page without its menus and footers: see `content`.

    It is sought in the main element, then in the body, and last in what the page keeps hidden
    until its scripts have run.
    """
    body = page.tree.body or page.tree.create_node("body")
    main = _main_of(page, body)
    found = _content_of(main or body, traced)
    for reveal in (False, True) if main else (True,):
        if len(text := found.text) < _THIN and (
            not _SENTENCE_END(text) or (not reveal and body.css_first(_ARTICLE_OUTSIDE))
        ):
            wider = _content_of(body, traced, reveal)
            if len(wider.text) > _FAR_MORE or not (text or reveal):
                found = wider
    return found if found.lines else _content_of(body, traced, whole=True)


def take_readable_text(page: Document) -> str:
    return find_content(page).text


def _main_of(page: Document, body: LexborNode) -> LexborNode | None:
    """None where there are several side by side, as a page builder's sections make them."""
    main = body.css_first(_MAIN)
    shown = sum("hidden" not in each.attrs for each in page.tree.tags("main"))
    return None if main and shown > 1 and len(main.css("main:not([hidden])")) < shown else main


def _content_of(
    root: LexborNode, traced: bool, reveal: bool = False, whole: bool = False
) -> Content:
    sources: dict[int, int] = {}
    page = outline(root, reveal, sources if traced else None)
    kept = bytearray([1]) * len(page.lines) if whole else content(page)
    return Content(
        root,
        reveal,
        list(compress(page.lines, kept)),
        list(compress(page.tags, kept)),
        {node for node, line in sources.items() if line < len(kept) and kept[line]},
        len(page.lines) >= MAX_LINES,
    )


def _mark_blocks(root: LexborNode) -> None:
    # A selector would look up each of the tags' names anew for every element.
    marked = [(node, mark) for node in root.css("*") if (mark := _SET_APART_BY.get(node.tag or ""))]
    for node, mark in (*((link, " ") for link in root.css("a + a")), *marked):
        if node.parent is not None:
            node.insert_before(mark)
            node.insert_after(mark)
