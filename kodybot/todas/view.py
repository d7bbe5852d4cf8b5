"""What a visitor sees of a page itself, without the header and footer that every page has.

Nothing here knows a theme's class names or wording.
"""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import filterfalse

from selectolax.lexbor import LexborNode, SelectolaxError

from kodybot.parsing.document import Document
from kodybot.parsing.outline import outline
from kodybot.parsing.text import remove
from kodybot.todas.frame import Frame, cut_out
from kodybot.utils.substrings import finder

_AROUND = (
    ":is(nav, footer, header:not(:has(h1)))"
    # Some themes have all of it deep in the main element. No `:is` can stand for these ancestors,
    # as lexbor then looks at the parent alone.
    ':not(main > *, [role="main"] > *, article *, form[action*="/cart/add"] *)'
)
_STRUCK = 'del, s, strike, [style*="line-through"]'
_HIDDEN = '[hidden]:not([hidden="until-found"]), noscript, dialog:not([open])'
_HIDES = re.compile(r"(?<![\w-])(?:display *: *none|visibility *: *hidden)", re.IGNORECASE).search
_PICTURES = 'img, video, iframe, canvas, [style*="url("]'
_SCRIPTS = 'script:is(:not([type]), [type=""], [type*="javascript" i], [type="module"])'
_DRAWS = finder(("document", "customElements", "import", "$(", "jQuery", "cart/add"))
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*([\w-]+)")
_PLAIN_SELECTOR = re.compile(r"""[\w\s.#>\[\]="'*^$/-]{1,200}""").fullmatch
_IS_NAME = re.compile(r"(?:[.#][a-zA-Z_][\w-]*)+", re.ASCII).fullmatch
_SELECTOR_PARTS = re.compile(r"(>?)\s*((?:\[[^\]]*\]|[^\s>\[])+)").findall
_CENTS = re.compile(r"\d\d").fullmatch
_MOST_RULES = 100


class View:
    def __init__(self, document: Document, frame: Frame | None = None) -> None:
        """Takes the menus and former prices out of `document`, so read all else from it first."""
        self.document = document
        self.body = document.tree.body or document.tree.create_node("body")
        self.has_scripts = _may_draw(document.tree.css(_SCRIPTS))
        """Whether a browser could show more than the HTML does."""
        _apply_styles(document)
        remove(self.body, f"{_AROUND}, {_STRUCK}")
        main = self.body.css_first('main, [role="main"]')
        stands_outside = self.body.css_first('h1:not(main *, [role="main"] *, header *)')
        self.root = main if main and not stands_outside else self.body
        if frame and self.root is self.body:
            cut_out(self.body, frame)
        for raised in self.root.css("sup"):
            if _CENTS(raised.text()) and raised.prev and raised.prev.text()[-1:].isdigit():
                raised.replace_with(f",{raised.text()}")
        styled = document.tree.css('[style*="none" i], [style*="hidden" i]')
        hidden = (node for node in styled if _HIDES(node.attrs.sget("style")))
        self._hidden = {node.mem_id for node in (*hidden, *document.tree.css(_HIDDEN))}

    def shows(self, node: LexborNode | None) -> bool:
        while node is not None and self._hidden:
            if node.mem_id in self._hidden:
                return False
            node = node.parent
        return True

    @cached_property
    def lines(self) -> list[str]:
        return outline(self.root).lines if self.shows(self.root) else []

    @cached_property
    def links(self) -> list[str]:
        """As they are written."""
        return [a.attrs.sget("href") for a in self.root.css("a[href]") if self.shows(a)]

    @cached_property
    def named_forms(self) -> set[str]:
        """The ids of the forms that a control says it belongs to, wherever it stands."""
        return {node.attrs.sget("form") for node in self.body.css("[form]")}

    @property
    def is_blank(self) -> bool:
        return not (
            any(char.isalnum() for line in self.lines for char in line)
            or any(link[:1] != "#" for link in self.links)
            or any(map(self.shows, self.root.css(f':is({_PICTURES}):not([width="1"])')))
        )

    def hide_surroundings(self) -> None:
        """For what reads the document itself."""
        node = self.root
        while node.mem_id != self.body.mem_id and (outer := node.parent):
            for sibling in outer.iter():
                if sibling.mem_id != node.mem_id and sibling.is_element_node:
                    sibling.attrs["hidden"] = ""
            node = outer

    def drop(self, nodes: list[LexborNode]) -> None:
        """Hides parts that are not the page's own, such as other products' cards."""
        for node in nodes:
            node.attrs["hidden"] = ""
            self._hidden.add(node.mem_id)
        if nodes:
            self.__dict__.pop("lines", None)


def _may_draw(scripts: list[LexborNode]) -> bool:
    return any("src" in script.attrs for script in scripts) or any(
        _DRAWS(script.text()) for script in scripts
    )


def _apply_styles(document: Document) -> None:
    """Marks what the page's own style elements hide. A browser has the last word on that."""
    sheets = (node.text() for node in document.tree.css("style:not([media], noscript *)"))
    rules = [_display_rules(sheet) for sheet in sheets if "display" in sheet]
    shown = {name for _, names in rules for name in names}
    selectors = [each for hiding, _ in rules for each in hiding if _subject(each) not in shown]
    selectors = selectors[:_MOST_RULES]
    # Most only name a class or an id, and one pass over the page finds all of those.
    names = ", ".join(filter(_IS_NAME, selectors))
    for node in document.tree.css(f":is({names})") if names else ():
        node.attrs["hidden"] = ""
    for selector in filterfalse(_IS_NAME, selectors):
        with suppress(SelectolaxError):
            for node in _matching(document, selector):
                node.attrs["hidden"] = ""


def _matching(document: Document, selector: str) -> list[LexborNode]:
    """Part by part: given the whole, lexbor tries every choice of ancestors, and may never end."""
    nodes: list[LexborNode] = []
    for number, (is_child, part) in enumerate(_SELECTOR_PARTS(selector)):
        outer = {node.mem_id for node in nodes}
        found = document.tree.css(part)
        nodes = [node for node in found if not number or _is_within(node, outer, bool(is_child))]
        if not nodes:
            break
    return nodes


def _is_within(node: LexborNode, outer: set[int], directly: bool) -> bool:
    while (parent := node.parent) is not None:
        if parent.mem_id in outer or directly:
            return parent.mem_id in outer
        node = parent
    return False


@lru_cache(maxsize=64)
def _display_rules(sheet: str) -> tuple[list[str], set[str]]:
    """The selectors that always hide, and what any other rule sets `display` for."""
    hiding, shown, around = list[str](), set[str](), list[str]()
    for text, brace in _CSS_BRACE.findall(_CSS_COMMENT.sub("", sheet)):
        if brace == "{":
            around.append(text.rpartition(";")[2])
        elif brace and around:
            selectors = [each.strip() for each in around.pop().split(",")]
            if (values := _DISPLAY.findall(text)) and values[-1] != "none":
                shown.update(map(_subject, selectors))
            elif values and not around:
                hiding += (s for s in selectors if _PLAIN_SELECTOR(s) and "no-js" not in s)
    return hiding, shown


def _subject(selector: str) -> str:
    """The first name in a selector's last part: `.a` for `main > .a.open`."""
    found = re.match(r"[.#\[]?[\w-]+", selector.replace(">", " ").rpartition(" ")[2])
    return found[0] if found else ""
