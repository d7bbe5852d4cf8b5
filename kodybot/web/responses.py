"""What an HTTP answer means, before anyone reads it as a page."""

import re
from http import HTTPStatus
from urllib.parse import quote_from_bytes

from scrapy.http import Response

from kodybot.errors import Ending, Unread
from kodybot.utils.phrases import phrase
from kodybot.web import challenges
from kodybot.web.urls import resolve

HTML = ("text/html", "application/xhtml+xml")
REDIRECTS = (301, 302, 303, 307, 308)
GONE = (404, 410)
BUSY = (429, 503)
SHUT_OUT = (401, 403, 430, 454, 455, 999)
"""The last four are Shopify's, Simply.com's two and LinkedIn's own."""

_UNKNOWN_TYPES = ("*/*", "unknown/unknown", "application/unknown")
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
    """Nothing for a value that says nothing, where a browser goes by the content."""
    type_ = content_type.partition(";")[0].strip().lower()
    return type_ if "/" in type_ and type_ not in _UNKNOWN_TYPES else ""


def is_html(response: Response) -> bool:
    if type_ := media_type(header(response, "Content-Type")):
        return type_.startswith(HTML)
    return bool(_HTML_START(response.body))


def type_name(response: Response) -> str:
    """The media type, fit to be quoted in a reason."""
    type_ = media_type(header(response, "Content-Type"))
    return type_ if re.fullmatch(r"[\w.+-]{1,20}/[\w.+-]{1,60}", type_) else phrase("no valid type")


def location(response: Response) -> str | None:
    """Where a redirect points, if that is a web address."""
    if response.status not in REDIRECTS or not (target := response.headers.get("Location")):
        return None
    return resolve(quote_from_bytes(target, safe=_PRINTABLE), response.url)


def is_challenge(response: Response) -> bool:
    """Whether a firewall answered with a test for humans in place of the page."""
    if not challenges.HEADERS.isdisjoint(map(bytes.lower, response.headers)):
        return True
    if response.status in BUSY and challenges.speaks_of_a_challenge(response.body):
        return True
    return is_html(response) and challenges.is_challenge_page(response.body)


def ending(answer: Response | Unread) -> Ending:
    """Whose doing an answer, or the lack of one, is. Nothing else decides that."""
    if isinstance(answer, Unread):
        if answer.ending or not answer.status:
            return answer.ending or Ending.LEFT
    elif is_challenge(answer) or (answer.status == 503 and header(answer, "Retry-After")):
        return Ending.REFUSED
    assert answer.status
    if answer.status in SHUT_OUT or answer.status == 429:
        return Ending.REFUSED
    return Ending.SITE_FAILED if answer.status >= 500 else Ending.ANSWERED


def refusal(response: Response) -> str | None:
    """Why this answer says nothing about the page itself, if it does not."""
    if is_challenge(response):
        return phrase(f"the site answered with a bot challenge ({response.status})")
    if response.status in SHUT_OUT:
        return phrase(f"the site refused us with {describe(response.status)}")
    if response.status in BUSY:
        return phrase(f"the site was busy: {describe(response.status)}")
    return None


def trouble(answer: Response | Unread) -> str:
    """The reason to give for an answer that does not hold what was asked for."""
    if isinstance(answer, Unread):
        return answer.reason
    return refusal(answer) or f"it answered {describe(answer.status)}"


def unread(response: Response) -> Unread:
    """What to raise for an answer that does not hold what was asked for."""
    return Unread(trouble(response), response.status, ending(response))


def describe(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)
