"""What an element's tag, role, class and id say about whether it is part of the content."""

import re
from functools import lru_cache

from kodybot.parsing.outline import Attributes

FRAME = frozenset(
    "<footer <aside footer contentinfo cookie cookies consent gdpr modal popup related".split()
)
"""Around the content, however little of that there is."""
DISCUSSION = frozenset("comment comments disqus reviews".split())
"""Beside an article or a product, but the content itself in a forum."""
EXTRAS = frozenset(
    "<button <figcaption <form aria-hidden hidden print"
    " nav navigation navbar menu breadcrumb breadcrumbs pagination pager toc skip toolbar dropdown"
    " filter filters login sidebar complementary widget recommended popular trending latest"
    " share sharing social newsletter subscribe subscription signup cta"
    " ad ads advert advertisement promo"
    " author byline bio meta date tags caption credit disclaimer copyright".split()
)
"""Usually not content, but sites use these words for other things too."""

_KNOWN = FRAME | DISCUSSION | EXTRAS
_BY_TAG = {name[1:]: frozenset([name]) for name in _KNOWN if name.startswith("<")}
_NONE: frozenset[str] = frozenset()
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+").findall
# Such a class gives a state, a topic or a style: "has-sidebar", "tag-social", "md:hidden".
_SAYS_NOTHING = re.compile(
    r"[:\[]|^(?:category|tag)-|(?:^|[-_])(?:has|no|with|without|is|not|overflow)[-_]"
).search
_LONGEST = 300


def hints(tag: str, attributes: Attributes) -> frozenset[str]:
    """Those of the words above that describe an element."""
    found = _BY_TAG.get(tag, _NONE)
    # A section's id is made from its heading.
    for name in ("class", "role") if tag == "section" else ("class", "id", "role"):
        if (names := attributes.get(name)) and (more := _hints_in(names[:_LONGEST])):
            found |= more
    return found | {"aria-hidden"} if attributes.get("aria-hidden") == "true" else found


@lru_cache(maxsize=4096)
def _hints_in(names: str) -> frozenset[str]:
    found = _NONE.union(*map(_hints_in_one, names.split()))
    # "hidden md:block" is shown on all but the smallest screens.
    return found - {"hidden"} if ":" in names else found


@lru_cache(maxsize=4096)
def _hints_in_one(name: str) -> frozenset[str]:
    found = _KNOWN.intersection(map(str.lower, _WORDS(name)))
    if not found or _SAYS_NOTHING(name):
        return _NONE
    return found if name == "hidden" else found - {"hidden"}
