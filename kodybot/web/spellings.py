"""Tells when two addresses are the same page to its owner."""

import re
from unicodedata import normalize
from urllib.parse import quote, unquote

from kodybot.web.addresses import authority_of

_TRACKING = re.compile(
    r"(?:utm|mtm|pk|hsa)_\w+|(?:g|d|fb|ms|tt|tw|y)clid|msclkid|[gw]braid|gad_\w+|srsltid|igshid"
    r"|mc_[ce]id|_g[al]|_hs(?:enc|mi)|mkt_tok|li_fat_id",
    re.IGNORECASE,
).fullmatch


def page_key(url: str) -> str:
    """What is left without scheme, www, default port, last slash, escapes and tracking."""
    authority = authority_of(url)
    path, _, query = url[url.index("/", 8) :].partition("?")
    pairs = (each.replace("+", " ").partition("=") for each in query.split("&") if each)
    kept = {f"{_plain(name)}={_plain(value)}" for name, _, value in pairs if not _TRACKING(name)}
    host = authority.removeprefix("www.").removesuffix(":80").removesuffix(":443")
    return f"{host}{_plain(path).rstrip('/')}?{'&'.join(sorted(kept))}".removesuffix("?")


def _plain(part: str) -> str:
    text = normalize("NFC", unquote(part, errors="surrogateescape"))
    return quote(text, errors="surrogateescape")
