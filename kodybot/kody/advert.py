"""Everything on a page that an advert is written from."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from kodybot.kody.items import AdvertPage, Heading, Image, Link
from kodybot.kody.prices import prices
from kodybot.parsing.document import Document, check_depth, squeeze
from kodybot.parsing.text import lines, visible_copy
from kodybot.web.urls import resolve

_BUTTONS = (
    'button, input[type="submit" i], input[type="button" i], [role="button"],'
    ' a[class*="btn" i], a[class*="button" i]'
)
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_SOURCE_SETS = ("data-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx])?")
# Shopify's older themes leave the width for a script to fill in.
_WIDTH_TEMPLATE, _WIDTH = "{width}", "1024"


def read_advert(page: Document, url: str, status: int) -> AdvertPage:
    body = visible_copy(page)
    check_depth(body)
    headings = [
        Heading(int(str(node.tag)[1]), text)
        for node in body.css("h1, h2, h3, h4, h5, h6")
        if (text := _text(node))
    ]
    return AdvertPage(
        url=url,
        final_url=page.url,
        status=status,
        title=page.title,
        text="\n".join(lines(body)),
        headings=headings,
        images=list(_images(body, page.base)),
        buttons=list(dict.fromkeys(filter(None, map(_label, body.css(_BUTTONS))))),
        links=links_in(body, page.base),
        prices=prices(page),
    )


def _text(node: LexborNode) -> str:
    return " ".join(lines(node))


def _label(node: LexborNode) -> str:
    value = node.attrs.sget("value") if node.tag == "input" else ""
    return _text(node) or squeeze(value or node.attrs.sget("aria-label"))


def links_in(body: LexborNode, base: str) -> list[Link]:
    texts: dict[str, str] = {}
    for node in body.css('a[href]:not([href^="#"])'):
        if (url := resolve(node.attrs.get("href"), base)) and not texts.get(url):
            image = node.css_first("img[alt]")
            texts[url] = _label(node) or (squeeze(image.attrs.sget("alt")) if image else "")
    return [Link(url, text) for url, text in texts.items()]


def _images(body: LexborNode, base: str) -> Iterator[Image]:
    seen = set()
    for node in body.css("img"):
        # Fetching a counting pixel would leave a false visit in the site's figures.
        url = None if is_counting_pixel(node) else image_address(node, base)
        if url and url not in seen:
            seen.add(url)
            yield Image(url, squeeze(node.attrs.sget("alt")))


def is_counting_pixel(image: LexborNode) -> bool:
    return {image.attrs.get("width"), image.attrs.get("height")} <= {"0", "1", "1px"}


def image_address(image: LexborNode, base: str) -> str | None:
    return next(filter(None, (resolve(source, base) for source in _sources(image))), None)


def _sources(image: LexborNode) -> Iterator[str]:
    """The likeliest first: a lazy loader keeps a placeholder in `src`."""
    for name in _SOURCES:
        if source := image.attrs.sget(name).strip():
            yield source.replace(_WIDTH_TEMPLATE, _WIDTH)
    for name in _SOURCE_SETS:
        if candidates := _CANDIDATE.findall(image.attrs.sget(name)):
            yield max(candidates, key=lambda candidate: float(candidate[1] or 1))[0]
