"""A page's text: all that a visitor sees, or the part worth reading."""

from resiliparse.extract.html2text import extract_plain_text
from selectolax.lexbor import LexborNode

from kodybot.reading.document import MAX_DEPTH, Document, check_depth

_UNSEEN = (
    "script, style, template, noscript, svg, iframe, object, canvas, audio, video, datalist, title,"
    ' [hidden]:not([hidden="until-found"]), dialog:not([open]), .visually-hidden, .sr-only,'
    ' [style*="display:none" i], [style*="display: none" i],'
    ' [style*="visibility:hidden" i], [style*="visibility: hidden" i]'
)
_BLOCKS = (
    "address, article, aside, blockquote, br, button, caption, dd, details, dialog, div, dl, dt,"
    " fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li,"
    " main, nav, ol, option, p, pre, section, select, summary, table, textarea, tr, ul"
)
_APART = "td, th, label, a + a, img"
# Not white space, so that it can be told from the line ends of the source.
_BREAK = "\uffff"


def visible_copy(page: Document) -> LexborNode:
    """A copy of the body without what is never shown, ready for `lines`."""
    body = page.tree.clone().body or page.tree.create_node("body")
    remove(body, _UNSEEN)
    _mark_blocks(body)
    return body


def lines(node: LexborNode) -> list[str]:
    """The text in part of a `visible_copy`, one line for each block."""
    return [line for block in node.text().split(_BREAK) if (line := " ".join(block.split()))]


def remove(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(f":is({selector})")):
        # `==` would compare their HTML.
        if node.mem_id != root.mem_id:
            node.decompose()


def take_readable_text(page: Document) -> str:
    """The main content, without menus and footers. This uses the page up, so call it last."""
    if not (body := page.tree.body):
        return ""
    remove(body, _UNSEEN)
    main = body.css_first('main, [role="main"]')
    if not main or not main.text(strip=True):
        main = body
        remove(main, "body > header, body > * > header:not(article > *), nav, footer, aside")
    if page.tags > MAX_DEPTH:
        check_depth(main)
    text = extract_plain_text(
        main.html or "", main_content=True, list_bullets=False, alt_texts=False, comments=False
    )
    if len(text) * 10 > len(main.text(strip=True)):
        return text
    _mark_blocks(main)
    return "\n".join(lines(main))


def _mark_blocks(root: LexborNode) -> None:
    for selector, mark in ((_APART, " "), (_BLOCKS, _BREAK)):
        for node in root.css(selector):
            node.insert_before(mark)
            node.insert_after(mark)
