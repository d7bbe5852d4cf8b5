"""The images on a page, at the addresses that a lazy loader would give them."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from kodybot.kody.items import Image
from kodybot.parsing.document import Document, squeeze
from kodybot.web.urls import resolve

_IS_LAZY_SOURCE = re.compile(
    r"(?:data-|lazy-?)(?!.*(?:fallback|error|hover|placeholder|zoom|low|pin-|retina))"
    r"(?:[\w-]*src|[\w-]*lazy(?:-?load(?:ed)?)?|original|echo)"
).fullmatch
_MAY_BE_SOURCE = re.compile(r"data-(?:[\w-]+-)?(?:url|img|image)").fullmatch
_IS_ADDRESS = re.compile(r"(?![{\[])[^/]*/|.*\.[a-z]{3,4}(?:\?|$)", re.IGNORECASE).match
_IS_PLACEHOLDER = re.compile(
    r"(?:\.(?:gif|svg)|(?:placeholder|blank|spacer|pixel|load(?:ing|er)|lazy|transparent|1x1|lqip"
    r"|dummy|empty)[^/]*)(?:\?|$)",
    re.IGNORECASE,
).search
# What stands in for a lazy image without scripts has an `alt`, which a tracker's lacks.
_STAND_INS = 'noscript img[alt]:not([alt=""], [style*="none"], [style*="9999"])'
_CANDIDATE = re.compile(r"([^\s,]\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx])?")
# Shopify's older themes leave the width for a script to fill in.
_WIDTH_TEMPLATE, _WIDTH = "{width}", "1024"


def images_in(page: Document, visible: LexborNode) -> Iterator[Image]:
    seen = set()
    for node in (*visible.css("img"), *page.tree.css(_STAND_INS)):
        # Fetching a counting pixel would leave a false visit in the site's figures.
        url = None if is_counting_pixel(node) else image_address(node, page.base)
        if url and url not in seen:
            seen.add(url)
            yield Image(url, squeeze(node.attrs.sget("alt")))


def is_counting_pixel(image: LexborNode) -> bool:
    sizes = {image.attrs.get("width"), image.attrs.get("height")}
    return sizes <= {"0", "1", "1px"}


def image_address(image: LexborNode, base: str) -> str | None:
    sources = (each.strip().replace(_WIDTH_TEMPLATE, _WIDTH) for each in _sources(image))
    return next(filter(None, (resolve(source, base) for source in sources if source)), None)


def _sources(image: LexborNode) -> Iterator[str]:
    """The likeliest first: a lazy loader keeps a placeholder in `src`."""
    own = {name: value[:10_000] for name, value in image.attributes.items() if value}
    picture = image.parent if image.parent and image.parent.tag == "picture" else None
    children = islice(picture.iter(), 20) if picture else ()
    elements = [image, *(each for each in children if each.tag == "source")]
    sets = [pair for each in elements for pair in each.attributes.items() if "srcset" in pair[0]]
    addresses = {name: value for name, value in own.items() if _IS_ADDRESS(value[:500])}
    yield own.get("data-src", "")
    yield from (value for name, value in addresses.items() if _IS_LAZY_SOURCE(name))
    yield from (_largest(value) for name, value in sets if name != "srcset")
    if not _IS_PLACEHOLDER((src := own.get("src", ""))[-200:]):
        yield src
    yield from (_largest(value) for _, value in sets)
    yield from (value for name, value in addresses.items() if _MAY_BE_SOURCE(name))
    yield src


def _largest(source_set: str | None) -> str:
    candidates = _CANDIDATE.findall(source_set or "")
    return max(candidates, key=lambda each: float(each[1] or 1))[0] if candidates else ""
