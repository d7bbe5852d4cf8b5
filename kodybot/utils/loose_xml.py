"""XML as it is published: bare ampersands, HTML's entities, tags left open, a warning on top.

An XML parser in its recovering mode drops a bare "&y" from an address, and lets one open <br>
swallow the elements after it. Here an element that is never closed holds nothing.
"""

import html
import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from html.entities import html5

_CDATA = r"<!\[CDATA\[(?P<raw>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_TAG = re.compile(
    _CDATA + r"|<(?P<end>/?)(?P<name>[^\W\d][\w:.-]*+)(?P<rest>(?:\"[^\"<]*\"|'[^'<]*'|[^<>])*+)>",
    re.DOTALL,
)
_ESCAPE = re.compile(_CDATA + r"|&(?P<entity>#\d{1,8}|#[xX][\da-fA-F]{1,6}|\w{1,32});", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_OPEN = 1000


@dataclass(slots=True)
class Element:
    name: str
    """In lower case, with its prefix."""
    tag: re.Match[str]
    bases: tuple[str, ...]
    """The `xml:base` of each element around it, and its own."""
    end: int = 0
    children: "list[Element]" = field(default_factory=list)

    @property
    def source(self) -> str:
        return self.tag.string[self.tag.end() : self.end]

    @property
    def text(self) -> str:
        """Unescaped. Tags within it stay as they are written."""
        return unescape(self.source).strip()

    def get(self, attribute: str) -> str:
        for name, *value in _ATTRIBUTE.findall(self.tag["rest"].removesuffix("/")):
            if name.lower() == attribute:
                return unescape("".join(value)).strip()
        return ""

    def all(self, name: str) -> "list[Element]":
        """The children of this name in its own namespace, or with "*:name" in any other."""
        own = self.name[: self.name.find(":") + 1]
        if name.startswith("*:"):
            return [child for child in self.children if child.name.endswith(name[1:])]
        return [child for child in self.children if child.name == own + name]

    def first(self, *names: str) -> "Element | None":
        return next((child for name in names for child in self.all(name) if child.text), None)

    def text_of(self, *names: str) -> str:
        return child.text if (child := self.first(*names)) else ""


def unescape(source: str) -> str:
    """Only whole entities count, so "&copy=2" stays as it is."""
    return _CONTROL.sub("", _ESCAPE.sub(_unescaped, source))


def elements(text: str, names: Container[str]) -> Iterator[Element]:
    """The outermost elements with these names, under any prefix. One cut off is left out."""
    stack: list[tuple[Element, int]] = []
    is_open: Counter[str] = Counter()
    # What has started inside the wanted element, and has no parent yet.
    loose: list[Element] = []
    wanted: Element | None = None
    for tag in _TAG.finditer(text):
        if not (name := (tag["name"] or "").lower()):
            continue
        follows_unclosed = wanted and name == wanted.name and stack[-1][0] is wanted
        while is_open[name] and (tag["end"] or follows_unclosed):
            element, first_child = stack.pop()
            is_open[element.name] -= 1
            if element.name == name or element is wanted:
                element.end, element.children = tag.start(), loose[first_child:]
                del loose[first_child:]
            if element is wanted:
                wanted = None
                yield element
            if element.name == name:
                break
        if tag["end"]:
            continue
        element = Element(name, tag, stack[-1][0].bases if stack else ())
        if "xml:base" in tag["rest"]:
            element.bases = (*element.bases[-3:], element.get("xml:base"))
        if wanted:
            loose.append(element)
        if not tag["rest"].endswith("/") and len(stack) < _MOST_OPEN:
            stack.append((element, len(loose)))
            is_open[name] += 1
            if not wanted and name.rpartition(":")[2] in names:
                wanted = element


def _unescaped(found: re.Match[str]) -> str:
    if not (entity := found["entity"]):
        return found["raw"] or ""
    return html.unescape(found[0]) if entity[0] == "#" else html5.get(f"{entity};", found[0])
