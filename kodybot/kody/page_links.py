"""What a page points to: other pages, its own images and style sheets, and places within pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from selectolax.lexbor import LexborNode

from kodybot.kody.images import image_address, is_counting_pixel
from kodybot.parsing.document import Document
from kodybot.web.urls import MAX_LENGTH, resolve, site_of

# Cloudflare's script turns this address back into an e-mail link; asked for, it answers 404.
LINKS = ':is(a, area)[href]:not([href^="#"], [href*="/cdn-cgi/l/email-protection"])'
_STYLE_SHEETS = 'link[rel~="stylesheet" i][href]'
# What a browser handles itself, a script's routes and state, and placeholders.
_NO_PLACE = re.compile(r"(?i)top|0|_|void|none|null|close|#*|.*[/=&?!:;,()].*", re.S).fullmatch
_FOR_A_SCRIPT = re.compile(r"on\w+|role|aria-(?:controls|haspopup|expanded)|data-.*|x-.*|[@:].*")
_WIDGET = re.compile(
    r"(?i)\bjs-|accordion|\btabs?\b|tabs?[-_]|modal|popup|lightbox|toggle|drawer|reply|consent"
    r"|cookie.?(?:settings|pref)|elementor-action"
).search
_SCRIPTS = 'script:not([type*="ld+json"])'
_QUOTED = re.compile(r"""["'`#]([\w.-]{1,100})(?=["'`\\])""")
_IN_DATA = re.compile(r' data-[\w-]{1,50}="#?([\w.-]{1,100})"')
_READS_FRAGMENT = re.compile(r"hashchange|location\.hash\s*(?:[.)=;,]|$)").search


def linked_addresses(page: Document) -> list[str]:
    """Each web address once, also from menus that are folded away."""
    hrefs = dict.fromkeys(node.attrs.sget("href") for node in page.tree.css(LINKS))
    urls = (resolve(href, page.base) for href in hrefs)
    return list(dict.fromkeys(filter(None, urls)))


def own_files(page: Document) -> list[str]:
    """The images and style sheets on its own site. Another's may count visits."""
    urls = [resolve(node.attrs.get("href"), page.base) for node in page.tree.css(_STYLE_SHEETS)]
    for image in page.tree.css("img"):
        if not is_counting_pixel(image):
            urls.append(image_address(image, page.base))
            urls.append(resolve(image.attrs.sget("src").strip() or None, page.base))
    site = site_of(page.url)
    return [url for url in dict.fromkeys(urls) if url and site_of(url) == site]


def anchors(page: Document) -> list[str]:
    """Its links to a place in a page of its own site, as `address#fragment`."""
    return list(dict.fromkeys(_anchors(page)))


def _anchors(page: Document) -> Iterator[str]:
    site = site_of(page.url)
    for node in page.tree.css(f'{LINKS}[href*="#"], a[href^="#"]'):
        address, _, fragment = node.attrs.sget("href").strip().partition("#")
        if _NO_PLACE(fragment := unquote(fragment)) or _has_a_script(node):
            continue
        url = resolve(address, page.base)
        if url and site_of(url) == site and len(anchor := f"{url}#{quote(fragment)}") <= MAX_LENGTH:
            yield anchor


def _has_a_script(link: LexborNode) -> bool:
    names = f"{link.attrs.sget('class')} {link.attrs.sget('href').partition('#')[2]}"
    return bool(_WIDGET(names)) or any(map(_FOR_A_SCRIPT.fullmatch, link.attributes))


@dataclass(frozen=True)
class Targets:
    """The fragments that mean something on a page. Hashes, so that none of its text is held."""

    hashes: frozenset[int]
    takes_any: bool
    """A script on it reads the fragment."""

    @classmethod
    def of(cls, page: Document) -> "Targets":
        names = [node.id or "" for node in page.tree.css("[id]")]
        names += (node.attrs.sget("name") for node in page.tree.css("a[name]"))
        names += [name.removeprefix("user-content-") for name in names]
        # A script may make the target, or act on the fragment, if it or its data names it.
        scripts = " ".join(node.text() for node in page.tree.css(_SCRIPTS))
        names += _QUOTED.findall(scripts)
        names += (found[1] for found in _IN_DATA.finditer(page.tree.html or ""))
        return cls(frozenset(map(hash, names)), bool(_READS_FRAGMENT(scripts)))

    def have(self, fragment: str) -> bool:
        return self.takes_any or bool(self.hashes & {hash(fragment), hash(unquote(fragment))})
