"""Everything on a page that an advert is written from."""

from selectolax.lexbor import LexborNode

from kodybot.kody.images import images_in
from kodybot.kody.items import AdvertPage, Heading, Link
from kodybot.kody.prices import prices
from kodybot.parsing.document import Document, check_depth, squeeze
from kodybot.parsing.text import lines, one_line, visible_copy
from kodybot.web.urls import resolve

_BUTTONS = (
    'button, input[type="submit" i], input[type="button" i], [role="button"],'
    ' a[class*="btn" i], a[class*="button" i]'
)


def read_advert(page: Document, url: str, status: int) -> AdvertPage:
    body = visible_copy(page)
    check_depth(body)
    headings = [
        Heading(int(str(node.tag)[1]), text)
        for node in body.css("h1, h2, h3, h4, h5, h6")
        if (text := one_line(node))
    ]
    return AdvertPage(
        url=url,
        final_url=page.url,
        status=status,
        title=page.title,
        text="\n".join(lines(body)),
        headings=headings,
        images=list(images_in(page, body)),
        buttons=list(dict.fromkeys(filter(None, map(_label, body.css(_BUTTONS))))),
        links=links_in(body, page.base),
        prices=prices(page),
    )


def _label(node: LexborNode) -> str:
    value = node.attrs.sget("value") if node.tag == "input" else ""
    return one_line(node) or squeeze(value or node.attrs.sget("aria-label"))


def links_in(body: LexborNode, base: str) -> list[Link]:
    texts: dict[str, str] = {}
    for node in body.css('a[href]:not([href^="#"])'):
        if (url := resolve(node.attrs.get("href"), base)) and not texts.get(url):
            image = node.css_first("img[alt]")
            texts[url] = _label(node) or (squeeze(image.attrs.sget("alt")) if image else "")
    return [Link(url, text) for url, text in texts.items()]
