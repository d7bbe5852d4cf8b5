import json
import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from scrapy.http import Response

from kodybot.browser.calls import Call
from kodybot.browser.relay import Observer
from kodybot.browser.rendering import BrowserTask, render
from kodybot.errors import Unread
from kodybot.items.base import Item, Reason, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.parsing.document import Document
from kodybot.policy import KODY, Robots
from kodybot.policy.schedule import Schedule
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.tasks.clients import ClientTask
from kodybot.utils.phrases import phrase
from kodybot.utils.terminal import sentence
from kodybot.web.urls import host_of, path_of, redact


@dataclass(kw_only=True)
class Pixel(Item):
    kind: str = kind("pixel")
    final_url: Url
    state: Word
    """sent, silent, waiting_for_consent, not_installed or unknown"""
    sent: bool | None
    loaded: bool
    pixel_id: Annotated[str, Max(64)] | None
    events: Annotated[list[Annotated[str, Max(64)]], Max(20)]
    consent_tool: Word | None
    reason: Reason

    def label(self) -> str:
        return self.state.replace("_", " ")

    def summary(self) -> str:
        return self.reason


_TOOLS = {
    "Cookiebot": r"cookiebot|data-cookieconsent",
    "Cookie Information": r"cookieinformation|data-category-consent",
    "OneTrust": r"onetrust|cookielaw\.org|optanon",
    "CookieYes": r"cookieyes",
    "Usercentrics": r"usercentrics",
    "Complianz": r"complianz|cmplz",
    "Didomi": r"didomi",
    "iubenda": r"iubenda",
    "Klaro": r"\bklaro\b",
    "Cookie Script": r"cookie-script\.com|data-cookiescript",
    "CookieFirst": r"cookiefirst",
    "consentmanager": r"consentmanager\.net",
    "Borlabs Cookie": r"borlabs-?cookie",
    "Termly": r"termly\.io",
    "Pandectes": r"pandectes",
    phrase("Shopify's cookie banner"): r"shopify-pc__banner|privacy-banner/storefront-banner",
}


def consent_tool(page: Document) -> str | None:
    """By the page's scripts and element ids, so that merely writing about a tool does not count."""
    ids = (node.id or "" for node in page.tree.css("[id]"))
    traces = " ".join((*(node.html or "" for node in page.tree.css("script")), *ids)).lower()
    return next((tool for tool, trace in _TOOLS.items() if re.search(trace, traces)), None)


_REPORTS_HOST, _REPORTS_PATH = "bzr.openai.com", "/v1/sdk/events"
_SCRIPT = re.compile(r"/oaiq(?:\.min)?\.js$").search
_CONFIG = re.compile(r"/pixel-config/v\d+/([\w-]{1,64})\.json$").search
_MENTION = re.compile(r"\boaiq\s*\(|/oaiq(?:\.min)?\.js").search
_ID = re.compile(r"""\bpixelId\\?["']?\s*:\s*\\?["']([\w-]{1,64})""").search
_REFUSES_CONSENT = re.compile(r"""oaiq\(\s*["']consent["']\s*,\s*(?:false|!1)""").search
_NAME = re.compile(r"[\w:.-]{1,64}").fullmatch
# The script sends these by itself. They prove that it works, not that it measures.
_HOUSEKEEPING = ("openai::", "oai::")


@check("error", "Install the pixel on the page, and let it call init.")
def pixel_silent(pixel: Pixel) -> Iterator[Problem]:
    """The pixel on an advertised page is missing, or sends nothing."""
    if pixel.state == "unknown":
        raise CannotTell
    if pixel.state in ("silent", "not_installed"):
        message = "The pixel does not report visits to an advert's page."
        yield Problem(message, sentence(pixel.reason), cause=f"pixel {redact(pixel.url)}")


class PixelCheck(BrowserTask, ClientTask):
    """Loads an advertised page and sees whether OpenAI's pixel sends anything."""

    name = "kody_pixel_check"
    policy = KODY.but(word="pixel-tjek", robots=Robots.IGNORE, renders=True, keeps=(Pixel,))
    schedule = Schedule(hours=(6,), minute=15, needs="advert")
    judges = (pixel_silent,)
    stands_alone = True
    how_to_register = "scrapy sites add ADDRESS --bot kody --as advert --pixel"

    def registered(self) -> list[str] | None:
        adverts = self.registry("advert")
        return [advert.url for advert in adverts if advert.pixel] if adverts else None

    async def visit(self, url: str) -> AsyncIterator[Pixel]:
        watch = PixelWatch()
        rendered = await render(self, url, observer=watch)
        if (pixel := watch.result(url, rendered.page)).sent is None:
            self.doubt(url, pixel.reason)
        yield pixel


class PixelWatch(Observer):
    def __init__(self) -> None:
        self._id: str | None = None
        self._events: dict[str, None] = {}
        self._loaded = self._mentioned = self._consent_refused = False
        self._started = self._sent_unread = False
        self._script_failure: Unread | None = None
        self._unread_scripts = False

    def answer(self, call: Call) -> Response | None:
        assert call.url
        # A site may pass the reports on through an address of its own.
        if host_of(call.url) != _REPORTS_HOST and not path_of(call.url).endswith(_REPORTS_PATH):
            return None
        if call.method != "OPTIONS":
            query = parse_qs(urlsplit(call.url).query)
            self._loaded = True
            self._id = next(filter(_NAME, query.get("pid", ())), self._id)
            names = [*filter(_NAME, (*query.get("event", ()), *_event_types(call.body)))]
            self._started |= bool(names)
            self._sent_unread |= not names
            self._events |= {name: None for name in names if not name.startswith(_HOUSEKEEPING)}
        return Response(call.url, 202)

    def saw(self, call: Call, outcome: Response | Unread) -> Response | None:
        assert call.url
        if config := _CONFIG(path_of(call.url)):
            self._id, self._loaded = self._id or config[1], True
            return Response(call.url, body=b"{}", headers={"Content-Type": "application/json"})
        if _SCRIPT(path_of(call.url)):
            self._mentioned = True
            if isinstance(outcome, Unread):
                self._script_failure = outcome
            elif outcome.status >= 400:
                self._script_failure = Unread(f"it answered {outcome.status}", outcome.status)
            else:
                self._loaded |= outcome.status == 200
        elif call.type == "Script" and isinstance(outcome, Unread):
            self._unread_scripts = True
        elif call.type == "Script" and isinstance(outcome, Response):
            self._read_script(outcome.body.decode("latin-1"))
        return None

    def is_satisfied(self) -> bool:
        return bool(self._events)

    def result(self, url: str, page: Document) -> Pixel:
        held_back = False
        for script in page.tree.css("script"):
            if self._read_script(script.html or ""):
                type_ = script.attrs.sget("type").lower()
                held_back |= type_.endswith(("plain", "blocked")) or "data-src" in script.attrs
        tool = consent_tool(page)
        state, reason = self._judge(tool, held_back)
        return Pixel(
            url=url,
            final_url=page.url,
            state=state,
            sent=None if state == "unknown" else state == "sent",
            loaded=self._loaded,
            pixel_id=self._id,
            events=list(self._events),
            consent_tool=tool,
            reason=reason,
        )

    def _read_script(self, source: str) -> bool:
        if mentioned := bool(_MENTION(source)):
            self._mentioned = True
            self._id = self._id or ((found := _ID(source)) and found[1]) or None
            self._consent_refused |= bool(_REFUSES_CONSENT(source))
        return mentioned

    def _judge(self, tool: str | None, held_back: bool) -> tuple[str, str]:
        pixel = phrase(f"pixel {self._id}") if self._id else phrase("the pixel")
        if self._events:
            return "sent", phrase(f"{pixel} sent {', '.join(list(self._events)[:5])}")
        asker = tool or phrase("the page's consent banner")
        if self._sent_unread:
            return "sent", phrase(f"{pixel} sent a report whose events could not be read")
        if self._started:
            # A landing page may only start it, to keep the click for a purchase on a later page.
            reason = f"{pixel} reported its start, but measured no event on this page"
            if self._consent_refused:
                reason = f"{reason}, and may be waiting for consent in {asker}"
            return "sent", reason
        withheld = not self._loaded and (held_back or (tool and not self._script_failure))
        if self._consent_refused or (withheld and self._mentioned):
            return (
                "waiting_for_consent",
                phrase(f"{pixel} is waiting for consent in {asker}, which we never give"),
            )
        if self._loaded:
            return "silent", phrase(
                f"{pixel} loaded but sent nothing; check that the page calls init"
            )
        if self._script_failure:
            return (
                "unknown",
                phrase(f"the script of {pixel} could not be loaded: {self._script_failure.reason}"),
            )
        if self._mentioned:
            return "silent", phrase(f"the page calls {pixel}, but never loads its script")
        if withheld:
            return "waiting_for_consent", phrase(
                f"no pixel shows, but {tool} may load one after consent"
            )
        if self._unread_scripts:
            return (
                "unknown",
                phrase("no pixel shows, but a script that might install it could not be loaded"),
            )
        return "not_installed", phrase("the pixel is not installed on the page")


def _event_types(body: bytes) -> list[str]:
    try:
        return [str(event["type"]) for event in json.loads(body)["events"][:100]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []
