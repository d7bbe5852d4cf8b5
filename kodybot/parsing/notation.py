"""What a page says by other means than running text: raised figures, formulas, pictured signs."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import squeeze

MARKED_TAGS = ("sup", "sub", "rt", "q", "del", "s", "strike")
REPLACED_TAGS = ("img", "svg", "math", "script")

_FIXED_MARKS = {"rt": ("(", ")"), "q": ("“", "”")}
_ORDINALS = frozenset("st nd rd th er re ère ème nde º ª".split())
_IS_TERM = re.compile(r"[-+−–]?\w+(?:[.,]\d+)*[-+−]?|[-+−]").fullmatch
_IS_SUM = re.compile(r"[-+−(]?\w[\w ().]*[-+−–*/=×·][^\[\]]*\w\)?").fullmatch
_IS_PICTURED_TEXT = re.compile(r"math|latex|formula|emoji|smiley").search
_BETWEEN = {"msup": "^", "msub": "_", "msubsup": "_^", "mfrac": "/", "munderover": "_^"}
_FEW_NODES, _FEW_WRAPPERS, _SHORT, _DEEPEST_FORMULA = 20, 3, 40, 50


def marks(node: LexborNode) -> tuple[str, str]:
    """What goes before and after an element's text, so that 10 cubed does not read 103."""
    text, preceding, following = _start_of(node), _edge(node.prev, -1), _edge(node.next, 0)
    if not text or (node.tag == "sup" and text.lower() in _ORDINALS):
        return "", ""
    before, after = " " * preceding.isalnum(), " " * following.isalnum()
    if node.tag not in ("sup", "sub"):
        # What is struck out is kept apart from what replaces it.
        return _FIXED_MARKS.get(node.tag or "", (before, after))
    sign = "^" if node.tag == "sup" else "_"
    if sign == "_" and text.isdigit() and not (preceding.isdigit() or following.isdigit()):
        # As people type and search for CO2.
        return "", ""
    if preceding and _IS_TERM(text) and not (sign == "^" and len(text) > 1 and text.isalpha()):
        return sign, after
    if preceding and len(text) < _SHORT and _IS_SUM(text):
        return f"{sign}(", ")"
    # A currency, a label or small print.
    return before * text[0].isalnum(), after * text[-1].isalnum()


def follows_digit(node: LexborNode) -> bool:
    return _edge(node.prev, -1).isdigit()


def replacement(node: LexborNode) -> str:
    """The text that a formula or an image stands for. Most images stand for none."""
    attributes = node.attrs
    if node.tag == "img":
        alt = attributes.get("alt")
        is_text = alt and (_IS_PICTURED_TEXT(attributes.get("class") or "") or _fills_cell(node))
        return (is_text and alt) or ""
    if node.tag == "svg":
        if not _fills_cell(node):
            return ""
        title = node.css_first("title")
        return attributes.get("aria-label") or (title.text() if title else "")
    if node.tag == "script":
        return node.text() if (attributes.get("type") or "").startswith("math/tex") else ""
    source = node.css_first('annotation[encoding="application/x-tex"]')
    return attributes.get("alttext") or (source.text() if source else _formula(node, 0))


def _fills_cell(image: LexborNode) -> bool:
    """As the ticks in a comparison do."""
    for _ in range(_FEW_WRAPPERS):
        if not (outer := image.parent) or not all(
            node is None or node.is_empty_text_node for node in (image.prev, image.next)
        ):
            break
        if outer.tag not in ("span", "div", "i"):
            return outer.tag == "td" and bool(outer.prev or outer.next)
        image = outer
    return False


def _formula(node: LexborNode, depth: int) -> str:
    children = [child for child in node.iter() if not (child.tag or "").startswith("annotation")]
    if not children or depth > _DEEPEST_FORMULA:
        return squeeze(node.text())
    parts = [_formula(child, depth + 1) for child in children]
    if signs := _BETWEEN.get(node.tag or ""):
        first, *rest = (part if _IS_TERM(part) or len(part) < 2 else f"({part})" for part in parts)
        return first + "".join(signs[min(n, len(signs) - 1)] + part for n, part in enumerate(rest))
    return f"√({' '.join(parts)})" if node.tag == "msqrt" else " ".join(parts)


def _start_of(node: LexborNode) -> str:
    """Only the start, as reading all of many nested elements would be quadratic."""
    nodes = islice(node.traverse(include_text=True), _FEW_NODES)
    return "".join((each.text_content or "")[:_SHORT] for each in nodes).strip()[:_SHORT]


def _edge(node: LexborNode | None, side: int) -> str:
    """The first (0) or last (-1) character of a node."""
    for _ in range(_FEW_NODES):
        if node is None:
            break
        if text := node.text_content:
            return text[side]
        node = node.last_child if side else node.first_child
    return ""
