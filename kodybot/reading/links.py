"""A page's links, and the words around them."""

import re
from collections.abc import Collection, Iterator

from kodybot.items.kody_checks import LinkInText
from kodybot.reading.document import Document, check_depth, squeeze
from kodybot.reading.text import lines, visible_copy
from kodybot.web.addresses import resolve

# Cloudflare's script turns this address back into an e-mail link; asked for, it answers 404.
_LINKS = ':is(a, area)[href]:not([href^="#"], [href*="/cdn-cgi/l/email-protection"])'
_SENTENCE_END = re.compile(r"[.!?…][\"”»)]? (?=(\S))")
_ABBREVIATION = re.compile(r"\b(?:f\.eks|bl\.a|t\.ex|z\.b|e\.g|ca|fx|dr|hr|mr|st)\.$", re.I).search
# Before a small letter or a digit, as in "249 kr. inkl. moms" and "17. marts".
_SHORT_FORM = re.compile(r"\b\w{1,4}\.$").search
_MARKED = re.compile(r"\ue000(\d+)\ue001")
_AROUND = 120


def linked_addresses(page: Document) -> list[str]:
    """Each web address once, also from menus that are folded away."""
    hrefs = dict.fromkeys(node.attrs.sget("href") for node in page.tree.css(_LINKS))
    return list(dict.fromkeys(url for href in hrefs if (url := resolve(href, page.base))))


def sentences(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(line):
        word = line[max(start, end.start() - 8) : end.start() + 1]
        goes_on = end[1].islower() or end[1].isdigit()
        if not (_ABBREVIATION(word) or (goes_on and _SHORT_FORM(word))):
            yield line[start : end.end()].rstrip()
            start = end.end()
    yield line[start:]


def links_in_text(page: Document, targets: Collection[str]) -> list[LinkInText]:
    """Each of these links with its words, and the sentence where it first stands."""
    body = visible_copy(page)
    check_depth(body)
    found: dict[str, LinkInText] = {}
    for node in body.css(_LINKS):
        url = resolve(node.attrs.sget("href"), page.base)
        if url and url in targets and url not in found:
            image = node.css_first("img[alt]")
            words = " ".join(lines(node)) or squeeze(image.attrs.sget("alt") if image else "")
            node.insert_before(f"\ue000{len(found)}\ue001")
            found[url] = LinkInText(url, words)
    by_number = {str(number): link for number, link in enumerate(found.values())}
    for sentence in (each for line in lines(body) if "\ue000" in line for each in sentences(line)):
        for mark in _MARKED.finditer(sentence):
            if link := by_number.get(mark[1]):
                start, end = max(0, mark.start() - _AROUND), mark.end() + len(link.text) + _AROUND
                around = re.sub(r"\ue000\d*\ue001?|^\d*\ue001", "", sentence[start:end])
                link.sentence = squeeze(around) or link.text
    return [found.get(url) or LinkInText(url, "") for url in targets]
