"""A page without its menus and footer, with nothing of the rest left out."""

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document
from kodybot.parsing.text import remove, visible_copy


def content_of(page: Document) -> LexborNode:
    """Ready for `lines`. Readable-text extraction would drop tables and lists of links."""
    body = visible_copy(page)
    main = body.css_first('main, [role="main"]')
    if main and main.text(strip=True):
        remove(main, "nav")
        return main
    remove(body, "body > header, body > * > header:not(article > *), nav, footer, aside")
    return body
