"""Whether a task that is proposed to a customer still applies to a page, and what it says now."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise

from kodybot.kody.images import image_address, is_counting_pixel
from kodybot.kody.items import Heading, Image
from kodybot.kody.page_links import LINKS
from kodybot.parsing.document import Document, check_depth, squeeze
from kodybot.parsing.sentences import sentences
from kodybot.parsing.shop_page import ShopPage
from kodybot.parsing.text import lines, one_line, visible_copy
from kodybot.utils.terminal import count
from kodybot.web.urls import resolve
from spiders.kody.page_check.items import LinkInText, PageCheck

LONGEST_TITLE, LONGEST_DESCRIPTION = 60, 160

_SAYS_NOTHING = re.compile(
    r"forside|hjem|home(?: ?page)?|index|untitled(?: document)?|uden titel|ny side|velkommen", re.I
).fullmatch
_FILE_NAME = re.compile(r"\S+\.(?:jpe?g|png|webp|gif|avif)|(?:img|dsc|image)[_ -]?\d+", re.I)


def title(page: ShopPage) -> PageCheck:
    if _SAYS_NOTHING(page.title):
        reason = "the title does not say what the page offers"
        return PageCheck(url=page.url, applies=True, reason=reason, text=page.title)
    return _by_length(page, "title", page.title, LONGEST_TITLE)


def description(page: ShopPage) -> PageCheck:
    return _by_length(page, "description", page.description, LONGEST_DESCRIPTION)


def headings(page: ShopPage) -> PageCheck:
    found = [Heading(*each) for each in page.headings]
    main = sum(each.level == 1 and bool(each.text) for each in found)
    skips = [(a.level, b.level) for a, b in pairwise(found) if b.level > a.level + 1]
    empty = sum(not each.text for each in found)
    faults = [
        *(["there is no main heading (h1)"] if not main else []),
        *([f"there are {main} main headings (h1), and one is enough"] if main > 1 else []),
        *(f"h{after} follows h{before}, which skips a level" for before, after in skips[:1]),
        *([f"{count(empty, 'heading')} without text"] if empty else []),
    ]
    reason = "; ".join(faults) or "there is one main heading, and no level is skipped"
    return PageCheck(url=page.url, applies=bool(faults), reason=reason, headings=found)


def alt_text(page: ShopPage) -> PageCheck:
    """An empty `alt` marks decoration, and a file name describes nothing."""
    lacking: dict[str, Image] = {}
    decorative = 0
    for node in page.document.tree.css('img:not([aria-hidden="true"], [role="presentation"])'):
        if is_counting_pixel(node) or not (url := image_address(node, page.document.base)):
            continue
        alt = node.attrs.sget("alt").strip()
        if "alt" not in node.attributes or _FILE_NAME.fullmatch(alt[:300]):
            lacking.setdefault(url, Image(url, alt))
        elif not alt:
            decorative += 1
    reason = f"{count(len(lacking), 'image')} without alt text" if lacking else "none is missing"
    if decorative:
        reason += f'; {count(decorative, "image")} marked as decoration (alt="")'
    return PageCheck(url=page.url, applies=bool(lacking), reason=reason, images=[*lacking.values()])


def _by_length(page: ShopPage, name: str, text: str, longest: int) -> PageCheck:
    if not text:
        return PageCheck(url=page.url, applies=True, reason=f"the page has no {name}", text="")
    too_long = len(text) > longest
    verdict = f"; shorten it to {longest}" if too_long else ", which fits in a search result"
    reason = f"the {name} is {len(text)} characters long{verdict}"
    return PageCheck(url=page.url, applies=too_long, reason=reason, text=text)


BY_TASK: dict[str, Callable[[ShopPage], PageCheck]] = {
    "description": description,
    "title": title,
    "headings": headings,
    "alt-text": alt_text,
}


_MARKED = re.compile(r"\ue000(\d+)\ue001")


_AROUND = 120


def links_in_text(page: Document, targets: Collection[str]) -> list[LinkInText]:
    """Each of these links with its words, and the sentence where it first stands."""
    body = visible_copy(page)
    check_depth(body)
    found: dict[str, LinkInText] = {}
    for node in body.css(LINKS):
        url = resolve(node.attrs.sget("href"), page.base)
        if url and url in targets and url not in found:
            image = node.css_first("img[alt]")
            words = one_line(node) or squeeze(image.attrs.sget("alt") if image else "")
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
