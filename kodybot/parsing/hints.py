"""The words by which an element's markup or text says that it is not part of the content."""

import re
from functools import lru_cache
from string import ascii_letters

from kodybot.parsing.outline import Attributes

FRAME = frozenset(
    "<header <footer <aside footer contentinfo cookie cookies consent gdpr modal popup"
    " related".split()
)
"""Around the content, however little of that there is."""
DISCUSSION = frozenset("comment comments disqus reviews respond".split())
"""Beside an article or a product, but the content itself in a forum."""
MENUS = frozenset("<nav nav navigation navbar menu navheader navfooter".split())
CAPTIONS = frozenset("<figcaption caption credit".split())
AMBIGUOUS = frozenset(
    "menu date filter filters login tags signature disclaimer print subscription widget".split()
)
"""As often the subject of a text as a part of the layout."""
EXTRAS = frozenset(
    "<button <form <hidden breadcrumb breadcrumbs pagination pager prev next toc skip toolbar"
    " dropdown controls sidebar complementary recommended popular trending latest recent gallery"
    " share sharing social newsletter subscribe signup cta feedback ad ads advert advertisement"
    " promo sponsored author byline bio meta copyright".split()
).union(MENUS, CAPTIONS, AMBIGUOUS)
"""Usually not content, but sites use these words for other things too."""
TWICE = "twice"
"""Is among an element's hints if a name says it in two words, or a standard role does."""

_KNOWN = FRAME | DISCUSSION | EXTRAS
# Beside one of the words above, these make the name of a part of the layout: "share-bar".
_PARTS = frozenset(
    "area article articles banner bar block bottom box btn button buttons card col column container"
    " entry form global icons inner item left links list main message mobile module overlay page"
    " panel post posts products right section site slot sticky stories top unit wrap"
    " wrapper".split()
)
_ROLES = frozenset("navigation contentinfo complementary menu toolbar dialog".split())
_NOTES = frozenset(
    "admonition callout caution danger footnote footnotes important note tip topic warning".split()
)
_BY_TAG = {name[1:]: frozenset([name]) for name in _KNOWN if name.startswith("<")}
_NONE: frozenset[str] = frozenset()
_HIDDEN = frozenset(["<hidden"])
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Such a class gives a state, a topic or a style: "has-sidebar", "tag-social", "md:hidden".
_SAYS_NOTHING = re.compile(
    r"[:\[]|^(?:category|tag)-|(?:^|[-_])(?:has|no|with|without|is|not|overflow)[-_]"
).search
_LONGEST = 300
_SOUGHT = _KNOWN | {"hidden"}
_LETTERS = bytes(code if chr(code) in ascii_letters else ord(" ") for code in range(256)).lower()

_STARTS_BOILERPLATE = re.compile(
    r"(?:by|av|af|de|von) (?-i:[A-ZÅÄÖ])|posted|published|(?:last )?updated|written by|tags?:"
    r"|tagged|filed under|advertis|sponsored|annon[cs]|publicitate|share\b|dela?\b|distribuie"
    r"|copyright|about the author",
    re.IGNORECASE,
).match
_IN_BOILERPLATE = re.compile(
    r"©|all rights reserved|subscribe|sign up|newsletter|nyhe[dt]sbrev|prenumerera|tilmeld|abonea"
    r"|follow us|min read|affiliate|leave a (?:comment|reply)"
    r"|(?:we use|uses|använder|bruger|folosim|folose[sșş]te) cookie"
).search
leads_elsewhere = re.compile(
    r"\W*(?:relate(?:d|rade?|ret|rede)|you m\w+ (?:also|like)|(?:read|see) (?:more|next)|read also"
    r"|also read|more (?:from|on|in|like|stories|news|articles)|l[äæ]s (?:mer|også|också|även)"
    r"|cite[sșş]te [sșş]i|recommended|(?:most )?popular|trending|latest|recent|similar|don.t miss"
    r"|(?:table of )?contents|on this page|in this article|previous|next|share|follow|tags"
    r"|categories)",
    re.IGNORECASE,
).match
"""Matches the words that introduce links to other things."""
is_code = re.compile(r"\w\(|[=;{]|::").search
is_numbered = re.compile(r"(?:fig|tab|listing|example|abb)\w*\.? ?\d", re.IGNORECASE).match
"""Matches a caption that the text refers to."""


def hints(tag: str, attributes: Attributes) -> frozenset[str]:
    """Those of the words above that describe an element."""
    found = _BY_TAG.get(tag, _NONE)
    if not attributes:
        return found
    if (names := attributes.get("class")) and (more := _hints_in(names[:_LONGEST])):
        found |= more
    if "id" in attributes and (more := _hints_in(name := (attributes["id"] or "")[:_LONGEST])):
        # An id of several other words is made from a heading or a function's name.
        others = set(_words(name)) - _KNOWN - _PARTS
        found |= more if len(others) < 3 else _NONE
    if "role" in attributes and (role := attributes["role"]) in _ROLES:
        found |= {"modal" if role == "dialog" else role, TWICE}
    if "aria-hidden" in attributes and attributes["aria-hidden"] == "true":
        found |= _HIDDEN
    return found


def is_note(attributes: Attributes) -> bool:
    """Manuals put their warnings and footnotes in `aside` elements."""
    names = f"{attributes.get('class')} {attributes.get('role')}"[:_LONGEST]
    return not _NOTES.isdisjoint(_words(names))


def reads_as_boilerplate(line: str) -> bool:
    return bool(_STARTS_BOILERPLATE(line) or _IN_BOILERPLATE(line[:_LONGEST].lower()))


@lru_cache(maxsize=4096)
def _hints_in(names: str) -> frozenset[str]:
    if _SOUGHT.isdisjoint(_words(names)):
        return _NONE
    found = _NONE.union(*map(_hints_in_one, each := names.split()))
    # "hidden md:block" is shown on all but the smallest screens.
    return found | _HIDDEN if "hidden" in each and ":" not in names else found


@lru_cache(maxsize=4096)
def _hints_in_one(name: str) -> frozenset[str]:
    words = _words(name)
    if not (found := _KNOWN.intersection(words)) or _SAYS_NOTHING(name):
        return _NONE
    telling = len(found - AMBIGUOUS)
    is_twice = telling > 1 or (telling and not _PARTS.isdisjoint(words))
    return found | {TWICE} if is_twice or name in ("navheader", "navfooter") else found


def _words(names: str) -> list[str]:
    # Translating bytes takes a fraction of a pattern's time, and few names have capitals.
    spaced = names if names.islower() else _HUMP.sub(" ", names)
    return spaced.encode().translate(_LETTERS).decode().split()
