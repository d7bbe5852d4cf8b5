"""A page's readable content as Markdown, with its headings, lists, tables, code and links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, check_depth, squeeze
from kodybot.parsing.text import remove, take_readable_text
from kodybot.web.urls import resolve

_NEVER_CONTENT = "script, style, template, noscript, svg, nav, [hidden]"
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote br caption dd details div dl dt fieldset figcaption figure"
    " footer form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr"
    " ul".split()
)
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_SYNTAX = re.compile(r"[\\`*\[\]]|<(?=[a-zA-Z/!?])|\b_|_\b")
_LINE_SYNTAX = re.compile(r"^(?=#{1,6} |>|~~~|[-=]+$)")
_DEEPEST_INDENT = 24


@dataclass
class _Block:
    text: str
    markdown: str
    tight: bool = False
    """A list item or table row, which follows its like without an empty line."""


@dataclass(frozen=True)
class _Place:
    indent: str = ""
    heading: str = ""
    emphasis: str = ""
    link: str | None = None
    marker: list[str] = field(default_factory=list)
    """A list item's bullet, until its first block has taken it."""


def take_markdown(page: Document) -> str:
    """The blocks that the readable text holds. This uses the page up, so call it last."""
    body, base = page.tree.body and page.tree.body.clone(), page.base
    text = take_readable_text(page)
    if not body:
        return ""
    remove(body, _NEVER_CONTENT)
    check_depth(body)
    readable = set(_keys(text))
    blocks = [block for block in _blocks(body, base) if not readable.isdisjoint(_keys(block.text))]
    if sum(len(key) for block in blocks for key in _keys(block.text)) < 0.9 * sum(
        map(len, readable)
    ):
        # Content matters more than its markup.
        return "\n\n".join(
            _LINE_SYNTAX.sub(r"\\", _escape(line)) for line in text.splitlines() if line
        )
    parts, tight = [], False
    for block in blocks:
        parts += ["\n" if tight and block.tight else "\n\n", block.markdown]
        tight = block.tight
    return "".join(parts[1:])


def _keys(text: str) -> list[str]:
    return [key for line in re.split(r"[\n\t]", text) if (key := "".join(line.split()))]


def _blocks(root: LexborNode, base: str) -> Iterator[_Block]:
    # No recursion, as a page may nest deeper than Python does. None ends a block.
    stack: list[tuple[LexborNode | None, _Place]] = [(None, _Place()), (root, _Place())]
    run: list[tuple[str, _Place]] = []
    while stack:
        node, place = stack.pop()
        tag = node.tag if node else None
        if run and (not node or tag in _BLOCKS):
            yield from _paragraph(run)
            run = []
        if not node:
            continue
        if tag == "-text":
            run.append((node.text(), place))
        elif tag == "pre":
            code = node.text().strip("\n")
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
            yield _Block(code, f"{fence}\n{code}\n{fence}")
        elif tag == "table" and (rows := _plain_rows(node)):
            yield _table(rows)
        else:
            if tag in _BLOCKS:
                stack.append((None, place))
            stack += reversed(list(_children(node, place, base)))


def _children(node: LexborNode, place: _Place, base: str) -> Iterator[tuple[LexborNode, _Place]]:
    tag, number = node.tag or "", 0
    if tag in _HEADINGS:
        place = replace(place, heading=_HEADINGS[tag])
    elif tag in _EMPHASIS:
        place = replace(place, emphasis=_EMPHASIS[tag])
    elif tag == "code":
        place = replace(place, emphasis="`")
    elif tag == "blockquote" and len(place.indent) < _DEEPEST_INDENT:
        place = replace(place, indent=place.indent + "> ")
    elif tag == "a" and not (href := node.attrs.get("href") or "#").startswith("#"):
        place = replace(place, link=resolve(href, base))
    for child in node.iter(include_text=True):
        if child.tag == "li" and len(place.indent) < _DEEPEST_INDENT:
            bullet = f"{(number := number + 1)}. " if tag == "ol" else "- "
            indent = place.indent + " " * len(bullet)
            yield child, replace(place, indent=indent, marker=[place.indent + bullet])
        else:
            yield child, place


def _paragraph(run: list[tuple[str, _Place]]) -> Iterator[_Block]:
    if text := squeeze("".join(words for words, _ in run)):
        place = run[0][1]
        line = _LINE_SYNTAX.sub(r"\\", squeeze("".join(_inline(*each) for each in run)))
        tight = bool(place.marker)
        start = place.marker.pop() if tight else place.indent
        yield _Block(text, start + place.heading + line, tight)


def _inline(text: str, place: _Place) -> str:
    if not (words := text.strip()):
        return text
    is_code = place.emphasis == "`"
    mark = "" if is_code and "`" in words else place.emphasis
    marked = mark + (words if is_code and mark else _escape(words)) + mark
    if place.link:
        marked = f"[{marked}]({place.link.replace('(', '%28').replace(')', '%29')})"
    return text.replace(words, marked, 1)


def _plain_rows(table: LexborNode) -> list[list[str]]:
    """Nothing for a table that lays the page out."""
    if table.css_first("tr :is(table, h1, h2, h3, pre, p + p)"):
        return []
    cells = ([cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr"))
    rows = [[squeeze(cell.text()) for cell in row] for row in cells if row]
    return rows if len(rows) > 1 and max(map(len, rows)) > 1 else []


def _table(rows: list[list[str]]) -> _Block:
    width = max(map(len, rows))
    head, *body = ([_escape(cell).replace("|", r"\|") for cell in row] for row in rows)
    lines = [head + [""] * (width - len(head)), ["---"] * width, *body]
    return _Block(
        "\n".join("\n".join((" ".join(row), *row)) for row in rows),
        "\n".join(f"| {' | '.join(line)} |" for line in lines),
    )


def _escape(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)
