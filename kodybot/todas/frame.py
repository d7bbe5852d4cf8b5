"""The header and footer of a theme that does not mark them: what a page shares with another."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

_DEEPEST, _MOST_PARTS = 6, 100
_UNSEEN = ("script", "style", "template", "link", "svg", "-comment")


class Frame(NamedTuple):
    """An element of the other page."""

    tag: str
    looks: int
    parts: list["Frame"]


def frame_of(node: LexborNode, depth: int = _DEEPEST) -> Frame:
    parts = [frame_of(part, depth - 1) for part in _parts(node)] if depth else []
    return Frame(node.tag or "", _looks(node), parts)


def cut_out(node: LexborNode, frame: Frame) -> None:
    """Removes the parts that look the same, and then goes into those that differ."""
    left, differing = list(frame.parts), []
    for part in _parts(node) if left else ():
        looks = _looks(part)
        if same := next((each for each in left if each.looks == looks), None):
            left.remove(same)
            part.decompose()
        else:
            differing.append(part)
    for part in differing:
        if twin := next((each for each in left if each.tag == part.tag), None):
            left.remove(twin)
            cut_out(part, twin)


def _parts(node: LexborNode) -> list[LexborNode]:
    children = (each for each in node.iter(include_text=True) if each.tag not in _UNSEEN)
    return [each for each in children if each.tag != "-text" or each.text().strip()][:_MOST_PARTS]


def _looks(node: LexborNode) -> int:
    """By its text, as a class may mark the current page in a menu."""
    return hash((node.tag, "".join(node.text().split()) or node.html))
