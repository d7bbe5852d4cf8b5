"""Tells a page that has nothing to read until its scripts have run."""

import re

from kodybot.parsing.document import Document
from kodybot.parsing.text import lines, visible_copy

_SCRIPTS = 'script:is(:not([type]), [type=""], [type*="javascript" i], [type="module"])'
_PLACEHOLDER = re.compile(
    r"(?:loading|please wait|indlæser|henter|laddar|läser in|laster|se încarcă|lädt|skip to"
    r"|gå til|hoppa till)\b.{0,30}|.{0,120}\bjavascript\b.{0,120}|\W*",
    re.IGNORECASE,
).fullmatch


def is_empty_shell(page: Document) -> bool:
    """Scripts, and no visible text but a word to say that they are needed or on their way."""
    if not page.tree.css_first(_SCRIPTS):
        return False
    shown = lines(visible_copy(page))
    return len(shown) <= 3 and all(map(_PLACEHOLDER, shown))
