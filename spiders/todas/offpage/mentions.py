"""Whether a page links to a client or names it, and where a brand lists its retailers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.text import lines, visible_copy
from kodybot.web.canonical import page_key
from kodybot.web.urls import path_of, redact, resolve, site_of

_NOT_ENDORSED = {"nofollow", "sponsored", "ugc"}
_SPELLINGS = {"a": "[aåäæ]", "o": "[oöø]", "e": "[eé]", "u": "[uü]"}
_RETAILERS = re.compile(
    r"[åa]terf[öo]rs[äa]ljare|stockists?|retailers?|resellers?|dealers?\b|forhandler|h[äa]e?ndler"
    r"|where.to.(?:buy|find)|store.?(?:locator|finder)|find.(?:a.)?(?:store|shop)|hitta.butik"
    r"|[hv][äa]r.(?:kan.(?:du|jag|man).k[öo]pa|finns.vi|hittar.du)|ink[öo]psst[äa]llen"
    r"|f[öo]rs[äa]ljningsst[äa]llen",
    re.IGNORECASE,
).search
_FOR_RETAILERS = re.compile(
    r"\b(?:bliv?|become|apply|ans[öo]k\w*|werden|b2b)\b|log.?(?:ga.)?in|portal", re.IGNORECASE
).search
_FEWEST_LISTED = 3
_CONTEXT = 100


class Link(NamedTuple):
    url: str
    rel: str
    words: str

    @property
    def followed(self) -> bool:
        return _NOT_ENDORSED.isdisjoint(self.rel.split())


@dataclass
class Mention:
    """What one page has of the client."""

    page: str
    link: Link | None
    mention: str | None


class Client:
    def __init__(self, url: str, names: Sequence[str] = ()) -> None:
        self.url, self.names, self._site = url, list(names), site_of(url)
        patterns = [r"\s+".join(map(re.escape, name.split())) for name in (self._site, *names)]
        label = self._site.partition(".")[0].replace("-", "")
        if not names and len(label) >= 5 and not label.isdigit():
            # "kaffehornan.se" is written "Kaffehörnan" or "Kaffe Hörnan".
            patterns.append("[ -]?".join(_SPELLINGS.get(c, re.escape(c)) for c in label))
        self._named = re.compile(rf"(?<![\w-])(?:{'|'.join(patterns)})s?(?![\w]|\.\w)", re.I).search

    def on(self, page: Document) -> Mention:
        links = [_link(node, url) for node, url in _anchors(page) if site_of(url) == self._site]
        alt_texts = (node.attrs.sget("alt") for node in page.tree.css("img[alt]"))
        mention = None
        for line in (*lines(visible_copy(page)), *alt_texts):
            if found := self._named(line):
                mention = line[max(0, found.start() - _CONTEXT) : found.end() + _CONTEXT]
                break
        return Mention(page.url, max(links, key=lambda x: x.followed, default=None), mention)


def is_retailer_page(url: str) -> bool:
    return bool(_RETAILERS(unquote(path_of(url))))


def retailer_page(home: Document) -> str | None:
    """A page on the same site that lists retailers. One that recruits them is something else."""
    site, best = site_of(home.url), (0, "")
    for node, url in _anchors(home):
        if site_of(url) == site:
            words, path = squeeze(node.text()), unquote(path_of(url))
            score = 2 * (len(words) < 40 and bool(_RETAILERS(words))) + is_retailer_page(url)
            is_other = score > best[0] and page_key(url) != page_key(home.url)
            if is_other and not _FOR_RETAILERS(f"{words} {path}"):
                best = score, url
    return best[1] or None


def may_load_its_list(page: Document) -> bool:
    """A retailer page with scripts and no list of links. Store finders fill themselves in."""
    if not page.tree.css_first('script:not([type*="json" i]), iframe'):
        return False
    site = site_of(page.url)
    listed = {site_of(url) for _, url in _anchors(page, "a[href]:not(header a, nav a, footer a)")}
    return len(listed - {site}) < _FEWEST_LISTED


def _anchors(
    page: Document, which: str = "a[href], area[href]"
) -> Iterator[tuple[LexborNode, str]]:
    for node in page.tree.css(which):
        if url := resolve(node.attrs.get("href"), page.base):
            yield node, url


def _link(node: LexborNode, url: str) -> Link:
    image = node.css_first("img[alt]")
    words = squeeze(node.text()) or (image.attrs.sget("alt") if image else "")
    return Link(redact(url), squeeze(node.attrs.sget("rel").lower().replace(",", " ")), words)
