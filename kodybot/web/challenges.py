"""Recognises the page that a firewall shows in place of the one asked for, in any language.

An article may quote any of these marks, so they count only as markup, on a page with little else.
"""

import re
from itertools import islice

HEADERS = frozenset((b"cf-mitigated", b"x-vercel-mitigated", b"x-amzn-waf-action", b"sg-captcha"))

_LARGEST, _MOST_LINKS = 256_000, 20
_MOST_TEXT, _LITTLE_TEXT = 3000, 600
_SCRIPT = rb"<script\b(?![^<>]{0,200}json)[^<>]{0,200}>(?:[^<]|<(?!/?script))*?"


def _tag(names: bytes) -> bytes:
    return rb"<(?:%s)\b[^<>]{0,400}?" % names


# Each mark, and what it must stand in.
_PLACES = {
    b"/.well-known/sgcaptcha": [_tag(b"meta[^<>]{1,50}refresh")],  # SiteGround
    b"wsidchk": [_tag(b"input|form"), _SCRIPT],  # Imunify360
    b"anubis_challenge": [_tag(b"script")],
    b"/.within.website/": [_tag(b"script")],  # Anubis
    b"_cf_chl_opt": [_SCRIPT],  # Cloudflare
    b"captcha-delivery.com": [_tag(b"script|iframe"), _SCRIPT],  # DataDome
    b"px-captcha": [_tag(b"div")],  # HUMAN
    b"/_Incapsula_Resource": [_tag(b"iframe")],  # Imperva
    b"sucuri_cloudproxy_js": [_SCRIPT],
    b"gokuProps": [_SCRIPT],  # AWS
}
_WORDS = (
    rb"(?:Just a moment|One moment, please|Verifying your connection|Pardon Our Interruption"
    rb"|Checking your browser(?: before accessing)?|Attention Required! \| Cloudflare|DDoS-Guard)"
)
_TITLE = re.compile(rb"<title>\s*%s(?:\.|\xe2\x80\xa6|\s)*</title>" % _WORDS)
_LINK = re.compile(rb"<a ")
_NOT_TEXT = re.compile(rb"<(script|style|svg)\b.*?(?:</\1|\Z)|<[^<>]*>|\s+", re.I | re.S)


def is_challenge_page(html: bytes) -> bool:
    # An ordinary page is known by its menu, long before all of it has been searched.
    if len(html) > _LARGEST or next(islice(_LINK.finditer(html), _MOST_LINKS, None), None):
        return False
    if any(_stands_in(html, mark, places) for mark, places in _PLACES.items() if mark in html):
        return len(_text(html)) < _MOST_TEXT
    return bool(_TITLE.search(html)) and len(_text(html)) < _LITTLE_TEXT


def speaks_of_a_challenge(body: bytes) -> bool:
    """Enough where the status already says that the site is busy."""
    return bool(re.search(_WORDS, body))


def _stands_in(html: bytes, mark: bytes, places: list[bytes]) -> bool:
    return any(re.search(place + re.escape(mark), html, re.I) for place in places)


def _text(html: bytes) -> bytes:
    return _NOT_TEXT.sub(b"", html)
