"""What an HTTP answer means, before anyone reads it as a page."""

import re
from http import HTTPStatus
from urllib.parse import quote_from_bytes

from scrapy.http import Response

from kodybot.web.urls import resolve

HTML = ("text/html", "application/xhtml+xml")
REDIRECTS = (301, 302, 303, 307, 308)
GONE = (404, 410)
BUSY = (429, 503)
SHUT_OUT = (401, 403, 430)

_CHALLENGE_HEADERS = {"cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action"}
_CHALLENGE_WORDS = (
    rb"(?:Just a moment|Verifying your connection|Checking your browser(?: before accessing)?"
    rb"|Attention Required! \| Cloudflare|Pardon Our Interruption|DDoS-Guard)"
)
# An ordinary page may mention these words, so there they must be its whole title.
_CHALLENGE_TITLE = re.compile(rb"<title>\s*%s(?:\.|\xe2\x80\xa6|\s)*</title>" % _CHALLENGE_WORDS)
_CHALLENGE_ERROR = re.compile(_CHALLENGE_WORDS + rb"|captcha-delivery\.com")
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!a-zA-Z]").match
_CANONICAL_LINK = re.compile(r'<([^<>]*)>[^,<]*;\s*rel="?canonical\b', re.IGNORECASE)
_PRINTABLE = bytes(range(32, 127))


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def header_lines(response: Response) -> list[tuple[str, str]]:
    """Every header line, repeated ones too, with its name in lower case."""
    return [
        (name.decode("latin-1").lower(), value.decode("latin-1"))
        for name, values in dict.items(response.headers)
        for value in values
    ]


def canonical_link(headers: list[tuple[str, str]], url: str) -> str | None:
    """The canonical address that a Link header states."""
    links = (_CANONICAL_LINK.search(value) for name, value in headers if name == "link")
    return next((resolve(found[1], url) for found in links if found), None)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_html(response: Response) -> bool:
    if type_ := media_type(header(response, "Content-Type")):
        return type_.startswith(HTML)
    return bool(_HTML_START(response.body))


def type_name(response: Response) -> str:
    """The media type, fit to be quoted in a reason."""
    type_ = media_type(header(response, "Content-Type"))
    return type_ if re.fullmatch(r"[\w.+-]{1,20}/[\w.+-]{1,60}", type_) else "no valid type"


def location(response: Response) -> str | None:
    """Where a redirect points, if that is a web address."""
    if response.status not in REDIRECTS or not (target := response.headers.get("Location")):
        return None
    return resolve(quote_from_bytes(target, safe=_PRINTABLE), response.url)


def is_challenge(response: Response) -> bool:
    """Whether a firewall answered with a test for humans in place of the page."""
    if any(name.decode("latin-1").lower() in _CHALLENGE_HEADERS for name in response.headers):
        return True
    pattern = _CHALLENGE_ERROR if response.status >= 400 else _CHALLENGE_TITLE
    return bool(pattern.search(response.body, 0, 20_000))


def refusal(response: Response) -> str | None:
    """Why this answer says nothing about the page itself, if it does not."""
    if is_challenge(response):
        return f"the site answered with a bot challenge ({response.status})"
    if response.status in SHUT_OUT:
        return f"the site refused us with {describe(response.status)}"
    if response.status in BUSY:
        return f"the site was busy: {describe(response.status)}"
    return None


def trouble(response: Response) -> str:
    """The reason to give for an answer that does not hold what was asked for."""
    return refusal(response) or f"it answered {describe(response.status)}"


def describe(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)
