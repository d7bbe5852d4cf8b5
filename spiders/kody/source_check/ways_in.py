"""How a business gets on a site, by plain rules: its link words and its sentences."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self
from urllib.parse import unquote

from kodybot.kody.advert import links_in
from kodybot.kody.items import Link
from kodybot.parsing.document import Document, check_depth
from kodybot.parsing.sentences import sentences
from kodybot.parsing.text import lines, visible_copy
from kodybot.utils.files import packaged_toml
from kodybot.web.canonical import page_key
from kodybot.web.page_urls import NOT_A_PAGE
from kodybot.web.private_paths import is_for_visitors
from kodybot.web.urls import path_of, site_of

LONGEST_QUOTE = 300

# Five pages of this length stay within what the model may be given.
_START, _END = 10_000, 3_000
_MOST_LINKS = 2000
_PLAIN_LETTERS = {"æ": "ae?", "ø": "oe?", "å": "aa?", "ä": "ae?", "ö": "oe?", "ü": "ue?"}
_FOLDED = {ord(letter): f"(?:{letter}|{plain})" for letter, plain in _PLAIN_LETTERS.items()}
_DENIAL = re.compile(r"\b(?:ikke|ingen|inte|inga|nicht|keine?|not|no|cannot|n t)\b").search
_NOT_FOR_BUSINESS = re.compile(
    r"cookie|privat?(?:cy|liv)|persondata|datenschutz|nyhedsbrev|nyhetsbrev|newsletter"
).search


@dataclass
class SourcePage:
    url: str
    title: str
    text: str
    """Of a long page, its start and its end, where the footer is."""
    links: list[Link]

    @classmethod
    def of(cls, page: Document) -> Self:
        body = visible_copy(page)
        check_depth(body)
        text = "\n".join(lines(body))
        text = f"{text[:_START]}\n{text[-_END:]}" if len(text) > _START + _END else text
        links = links_in(body, page.base)
        ends = [*links[: _MOST_LINKS // 2], *links[_MOST_LINKS // 2 :][-_MOST_LINKS // 2 :]]
        return cls(page.url, page.title[:LONGEST_QUOTE], text, ends)


@dataclass
class WayIn:
    way: str
    sentence: str
    url: str


def business_links(pages: Iterable[SourcePage]) -> list[str]:
    """The site's own pages that its links show are for businesses, the likeliest first."""
    signs = [*_patterns("ways").values(), *_patterns("links").values()]
    found: dict[str, tuple[int, str]] = {}
    for page in pages:
        for link in page.links:
            path = path_of(link.url)
            if site_of(link.url) != site_of(page.url) or not is_for_visitors(link.url):
                continue
            # A headline that happens to hold such a word is longer than any menu entry.
            named = (link.text, unquote(path.rstrip("/").rpartition("/")[2]))
            said = " | ".join(each for each in map(_plain, named) if each.count(" ") < 7)
            rank = next((n for n, sign in enumerate(signs) if sign.search(said)), None)
            if rank is not None and not NOT_A_PAGE(path) and not _NOT_FOR_BUSINESS(said):
                key = page_key(link.url)
                found[key] = min(found.get(key, (rank, link.url)), (rank, link.url))
    return [url for _, url in sorted(found.values(), key=lambda each: each[0])]


def way_in(pages: list[SourcePage]) -> WayIn | None:
    """The strongest way that a page offers. A whole sentence shows it better than a menu entry."""
    found = []
    for page in pages:
        menu = {link.text for link in page.links}
        for sentence in (each for line in page.text.split("\n") for each in sentences(line)):
            said = _plain(sentence)
            if len(sentence) > LONGEST_QUOTE or _NOT_FOR_BUSINESS(said):
                continue
            for rank, (way, pattern) in enumerate(_patterns("ways").items()):
                if (sign := pattern.search(said)) and not _DENIAL(said, 0, sign.end()):
                    is_label = sentence in menu or not sentence.endswith((".", "!", "?"))
                    found.append(((is_label, rank), WayIn(way, sentence, page.url)))
    return min(found, key=lambda each: each[0])[1] if found else None


def site_type(pages: list[SourcePage]) -> str:
    titles = _plain(" ".join(page.title for page in pages), None)
    text = _plain(" ".join(page.text for page in pages), None)
    scores = {
        name: 5 * len(pattern.findall(titles)) + min(len(pattern.findall(text)), 5)
        for name, pattern in _patterns("types").items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 1 else "other"


def _plain(text: str, longest: int | None = LONGEST_QUOTE) -> str:
    return " ".join(re.findall(r"[^\W_]{1,40}", text[:longest].lower()))


@cache
def _patterns(table: str) -> dict[str, re.Pattern[str]]:
    """Addresses spell æ, ø and the like in plain letters, so those match too."""
    words = packaged_toml(__package__, "ways_in.toml")[table]
    return {
        name: re.compile(rf"\b(?:{'|'.join(each).translate(_FOLDED)})")
        for name, each in words.items()
    }
