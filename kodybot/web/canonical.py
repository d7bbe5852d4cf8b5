"""Tells when two addresses are the same page to its owner."""

import re
from unicodedata import normalize
from urllib.parse import quote, unquote

from kodybot.web.urls import authority_of

_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk|hsa|gad)_\w+|[gd]clid|gclsrc|[gw]braid|(?:fb|ms|tt|tw|y)cl[ik]*d|srsltid"
    r"|igshid|mc_[ce]id|mkt_tok|_hs(?:enc|mi)|_g[al]|li_fat_id|phpsessid|jsessionid)(?:=|$)",
    re.IGNORECASE,
).match
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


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


def _plain(part: str) -> str:
    text = normalize("NFC", unquote(part, errors="surrogateescape"))
    return quote(text, errors="surrogateescape")
