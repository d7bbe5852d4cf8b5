"""The parts of a page that each present one product and link to it."""

from selectolax.lexbor import LexborNode

from kodybot.todas.shopify import handle_in
from kodybot.todas.view import View

_TO_A_PRODUCT = 'a[href*="/products/"]'
_MOST_LEVELS = 5


def cards(
    view: View, most: int, besides: str = "", title: str = ""
) -> list[tuple[str, LexborNode]]:
    """Each product's handle, with the largest element around its link that is about it alone.

    On a product's page, `besides` and `title` are that product's, which no card may swallow.
    """
    found: list[tuple[str, LexborNode]] = []
    taken = {view.root.mem_id}
    for node in view.root.css(_TO_A_PRODUCT):
        if (handle := handle_in(node.attrs.sget("href"))) == besides or not view.shows(node):
            continue
        for _ in range(_MOST_LEVELS):
            outer = node.parent
            if not outer or outer.mem_id == view.root.mem_id or outer.css_first("h1"):
                break
            others = (handle_in(a.attrs.sget("href")) != handle for a in outer.css(_TO_A_PRODUCT))
            if any(others) or (title and outer.text().count(title) > node.text().count(title)):
                break
            node = outer
        if node.mem_id not in taken:
            taken.add(node.mem_id)
            found.append((handle, node))
            if len(found) == most:
                break
    return found
