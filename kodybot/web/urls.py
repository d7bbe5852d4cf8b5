"""Addresses, hosts and sites. A parameter called `url` is a normalised address."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ada_url import join_url, normalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_LENGTH = 2048

_PLAIN = re.compile(r"https?://[^/@]*[^/@.]/[^#]*").fullmatch
_PARTS = re.compile(r"(https?://)(?:[^/]*@)?([^/.][^/]*?)\.*(:\d+)?(/[^#]*)").match
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE).match
_BARE_HOST = re.compile(
    r"(?:(?:[\w-]+\.)+[^\W\d_][\w-]+\.?|\d+\.\d+\.\d+\.\d+|\[[\da-f:.]+\]|localhost)"
    r"(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
).match
_SECRET_VALUE = re.compile(
    r"([?&;](?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|sess(?:ion)?_?id|apikey)"
    r"|(?:[\w.-]*[_.-])?(?:key|sig|auth|jwt|sid|pwd|pass|session|otp))=)[^&;]+"
    r"|(/(?:checkouts/(?:cn?/)?|checkout/\d+/cn/|cart/c/))[^/?]+",
    re.IGNORECASE,
)


class BadAddress(ValueError):
    """Says what is wrong with an address, without repeating it."""


def normalise(address: str, base: str | None = None) -> str:
    """The address as a browser would ask for it, without login or fragment."""
    try:
        url: str = join_url(base, address) if base else normalize_url(address)
    except ValueError:
        raise BadAddress("not a valid address") from None
    if not _PLAIN(url) or ".:" in url:
        if not (parts := _PARTS(url)):
            raise BadAddress("not an http or https address")
        url = "".join(parts.groups(""))
    if len(url) > MAX_LENGTH:
        raise BadAddress(f"longer than {MAX_LENGTH} characters")
    return url


def from_user(typed: str) -> str:
    """An address as a person types it. A bare domain means https."""
    typed = typed.strip()
    if _SCHEME(typed):
        return normalise(typed)
    if not _BARE_HOST(typed):
        raise BadAddress("not an address or a domain name")
    return normalise(f"https://{typed}")


def looks_like_address(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://")) or (
        " " not in text and bool(_BARE_HOST(text))
    )


def resolve(reference: str | None, base: str) -> str | None:
    """Where a link leads, if that is a web address."""
    try:
        return None if reference is None else normalise(reference, base)
    except BadAddress:
        return None


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def authority_of(url: str) -> str:
    return url.split("/", 3)[2]


def without_www(url: str) -> str:
    """Its host and port."""
    return authority_of(url).removeprefix("www.")


def path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def host_of(url: str) -> str:
    return _host(authority_of(url))


def site_of(url: str) -> str:
    """The registrable domain, private suffixes included. An IP address is its own site."""
    return _site(authority_of(url))


def redact(url: str) -> str:
    """The address without the values that look like credentials or tokens."""
    if "=" not in url and "/c" not in url.lower():
        return url
    return _SECRET_VALUE.sub(lambda found: f"{found[1] or found[2]}REDACTED", url)


def _host(authority: str) -> str:
    return authority[1 : authority.index("]")] if authority[0] == "[" else authority.split(":")[0]


@lru_cache(maxsize=50_000)
def _site(authority: str) -> str:
    host = _host(authority)
    if ":" in host or host.replace(".", "").isdigit():
        return host
    suffix = _suffix_list().extract_str(host).suffix
    # A suffix that the list does not know is one label long.
    return ".".join(host.split(".")[-(suffix.count(".") + 2) :])


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
