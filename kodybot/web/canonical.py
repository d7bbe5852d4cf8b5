"""Tells when two addresses are the same, or the same page to its owner.

Blocks are stored by `page_key`, so what it gives for an address must never change.
"""

import re
from unicodedata import normalize
from urllib.parse import quote, unquote, unquote_to_bytes

from kodybot.web.urls import authority_of

_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk|hsa|gad)_\w+|[gd]clid|gclsrc|[gw]braid|(?:fb|ms|tt|tw|y)cl[ik]*d|srsltid"
    r"|igshid|mc_[ce]id|mkt_tok|_hs(?:enc|mi)|_g[al]|li_fat_id|phpsessid|jsessionid)(?:=|$)",
    re.IGNORECASE,
).match
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[\da-fA-F]{2}")


def same_address(one: str, other: str) -> bool:
    """Whether they differ in spelling at most (RFC 3986, 6.2.2)."""
    return one == other or standard_spelling(one) == standard_spelling(other)


def standard_spelling(url: str) -> str:
    """With escapes in upper case, and only where they are needed."""
    return _ESCAPE.sub(_respelled, url) if "%" in url else url


def spellings(url: str) -> set[str]:
    """The usual ways to write an address, if there are several."""
    if "%" not in url and "~" not in url:
        return set()
    upper = {standard := standard_spelling(url), standard.replace("~", "%7E")}
    return {url, *upper, *(_ESCAPE.sub(lambda found: found[0].lower(), each) for each in upper)}


def without_tracking(url: str) -> str:
    """The address without the parameters that tell visitors apart, not pages."""
    if "?" not in url and ";" not in url:
        return url
    path, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if part and not _TRACKING(part))
    return _SESSION_IN_PATH.sub("", path) + (kept and f"?{kept}")


def page_key(url: str) -> str:
    """What is left without scheme, www, default port, last slash, escapes and tracking."""
    authority = authority_of(url)
    path, _, query = without_tracking(url[url.index("/", 8) :]).partition("?")
    pairs = (each.replace("+", " ").partition("=") for each in query.split("&") if each)
    kept = {f"{_plain(name)}={_plain(value)}" for name, _, value in pairs}
    host = authority.removeprefix("www.").removesuffix(":80").removesuffix(":443")
    return f"{host}{_plain(path).rstrip('/')}?{'&'.join(sorted(kept))}".removesuffix("?")


def _respelled(escape: re.Match[str]) -> str:
    return quote(unquote_to_bytes(escape[0]), safe="")


def _plain(part: str) -> str:
    text = normalize("NFC", unquote(part, errors="surrogateescape"))
    return quote(text, errors="surrogateescape")
