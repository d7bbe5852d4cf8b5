from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from scrapy.http import Response

from kodybot.downloader.request import chain_of
from kodybot.errors import Ending, Unread
from kodybot.items.base import Item, Reason, Url, Word, kind
from kodybot.items.findings import AI_SHUT_OUT
from kodybot.items.limits import Max
from kodybot.items.links import Hop
from kodybot.kody.items import Price
from kodybot.kody.prices import prices
from kodybot.parsing.soft_404 import is_soft_404
from kodybot.policy import KODY, Robots
from kodybot.policy.schedule import Schedule
from kodybot.storage import results
from kodybot.tasks.checks import Problem, check
from kodybot.tasks.clients import ClientTask
from kodybot.tasks.second_look import Look, look
from kodybot.utils.phrases import phrase
from kodybot.utils.terminal import sentence
from kodybot.utils.times import iso
from kodybot.web import responses
from kodybot.web.ai_robots import OPENAI_ADS, OPENAI_SEARCH
from kodybot.web.canonical import page_key
from kodybot.web.robots import Rules
from kodybot.web.urls import origin_of, path_of, redact, site_of
from spiders.kody.destination_check.login_wall import is_login_wall


@dataclass(kw_only=True)
class Destination(Item):
    kind: str = kind("destination")
    final_url: Url
    status: int | None = None
    reachable: bool | None
    reason: Reason
    chain: Annotated[list[Hop], Max(11)] = field(default_factory=list)
    """Each address that was asked, the last one included."""
    prices: Annotated[list[Price], Max(50)] = field(default_factory=list)
    last_price: Price | None = None
    """The main price when the page could last be read, so that an outage hides no change."""
    notes: Annotated[list[Reason], Max(10)] = field(default_factory=list)
    changes: Annotated[list[Reason], Max(10)] = field(default_factory=list)
    checked_at: Word
    previous_check: Word | None = None

    def label(self) -> str:
        if self.reachable:
            return "changed" if self.changes else "reachable"
        return "unknown" if self.reachable is None else "unreachable"

    def summary(self) -> str:
        return " · ".join((*self.changes, self.reason, *map(str, self.prices[:1]), *self.notes))


Verdict = tuple[bool | None, str]

_STATES = {True: phrase("reachable"), False: phrase("not reachable"), None: phrase("unknown")}


@dataclass
class Obstacle:
    """What stands between an advert and its page. Without a `reason`, nothing does."""

    url: str
    reason: str = ""
    status: int | None = None
    by_robots: bool = False


@check("error", "Pause the advert, or point it to a page that opens.")
def advert_unreachable(obstacle: Obstacle) -> Iterator[Problem]:
    """An advertised page does not open, or robots.txt closes it to OpenAI."""
    if obstacle.reason:
        cause = AI_SHUT_OUT if obstacle.by_robots else redact(obstacle.url)
        evidence, status = sentence(obstacle.reason), obstacle.status
        yield Problem("An advert's page cannot be reached.", evidence, cause=cause, status=status)


class DestinationCheck(ClientTask):
    """Checks that OpenAI can reach an advertised page, and what has changed on it."""

    name = "kody_destination_check"
    policy = KODY.but(word="destinationstjek", robots=Robots.IGNORE, keeps=(Destination,))
    schedule = Schedule(hours=(6,), needs="advert")
    judges = (advert_unreachable,)
    stands_alone = True
    registered_as = "advert"
    how_to_register = "scrapy sites add ADDRESS --bot kody --as advert"

    def prepare(self) -> None:
        super().prepare()
        self._rules: dict[str, dict[str, Rules] | str] = {}

    async def visit(self, url: str) -> AsyncIterator[Destination]:
        before = await self.runtime.state.run(results.latest, (url, "destination"))
        found = await self._look(url)
        if found.reachable is False:
            self.worst_finding = "error"
        elif found.reachable is None:
            self.doubt(url, found.reason)
        yield _with_changes(before, found) if before else found

    async def _look(self, url: str) -> Destination:
        now = iso(self.runtime.now())
        found = Destination(url=url, final_url=url, reachable=None, reason="", checked_at=now)

        async def note_target(target: str) -> Mapping[str, str]:
            found.final_url = redact(target)
            return {}

        seen = await look(self, url, lambda: self.fetch(url, on_redirect=note_target))
        response, found.status = seen.answer, seen.answer.status
        found.chain = _hops(response) if isinstance(response, Response) else []
        if (
            isinstance(response, Response)
            and seen.ending is Ending.ANSWERED
            and response.status < 300
        ):
            found.reachable, found.reason = self._by_page(response, found)
            obstacle = Obstacle(url, "" if found.reachable else found.reason)
        else:
            found.reachable, found.reason = _by_ending(seen)
            obstacle = Obstacle(url, responses.trouble(response), found.status or 0)
        if isinstance(response, Response):
            await self._examine_way(response, found, obstacle)
        if found.reachable is not None:
            self.examine(obstacle)
        return found

    async def _examine_way(
        self, response: Response, found: Destination, obstacle: Obstacle
    ) -> None:
        """What robots.txt and the redirects add to the page's own answer."""
        url = found.url
        if found.reachable is not False and response.status not in responses.BUSY:
            verdict = await self._by_robots([each for each, _ in chain_of(response)], found.notes)
            if verdict and verdict[0] is False:
                obstacle.reason, obstacle.status, obstacle.by_robots = verdict[1], None, True
            if verdict and (found.reachable or verdict[0] is False):
                found.reachable, found.reason = verdict
        if site_of(response.url) != site_of(url):
            found.notes.append(phrase(f"it ends on another site, {site_of(response.url)}"))
        elif path_of(response.url) == "/" != path_of(url):
            found.notes.append(
                phrase("it redirects to the front page, so the advertised page may be gone")
            )

    def _by_page(self, response: Response, found: Destination) -> Verdict:
        if responses.is_html(response):
            page = self.page_in(response)
            shown = prices(page)
            if is_soft_404(page):
                return False, phrase(
                    f"soft 404: it answers {response.status}, but says it was not found"
                )
            if is_login_wall(page, len(found.chain) > 1, bool(shown)):
                return False, phrase("a login wall stands in place of the page")
            found.prices, found.last_price = shown, next(iter(shown), None)
        else:
            found.notes.append(phrase(f"it is not an HTML page ({responses.type_name(response)})"))
        return True, phrase(f"it answers {response.status}, and robots.txt is open to {OPENAI_ADS}")

    async def _by_robots(self, chain: list[str], notes: list[str]) -> Verdict | None:
        """OpenAI's robot asks robots.txt about every address on the way."""
        doubt = None
        for url in chain:
            if isinstance(rules := await self._rules_at(origin_of(url)), str):
                doubt = None, phrase(f"the page answers, but robots.txt could not be read: {rules}")
            elif not rules[OPENAI_ADS].allows(url):
                what = (
                    phrase("it")
                    if url == chain[0]
                    else phrase(f"the redirect's target {redact(url)}")
                )
                rule = rules[OPENAI_ADS].deciding_rule(url)
                return False, phrase(f"robots.txt closes {what} to {OPENAI_ADS} ({rule})")
            elif url == chain[-1] and not rules[OPENAI_SEARCH].allows(url):
                notes.append(
                    phrase(f"robots.txt closes it to {OPENAI_SEARCH}, which OpenAI advises against")
                )
        return doubt

    async def _rules_at(self, origin: str) -> dict[str, Rules] | str:
        """Each robot's rules, or why they are unknown. Asked once in a run."""
        if origin not in self._rules:
            try:
                self._rules[origin] = _rules_in(await self.robots_file(f"{origin}/"))
            except Unread as unread:
                self._rules[origin] = unread.reason
        return self._rules[origin]


def _hops(response: Response) -> list[Hop]:
    return [Hop(redact(url), status) for url, status in chain_of(response)]


def _rules_in(response: Response) -> dict[str, Rules] | str:
    if responses.refusal(response) or response.status >= 500:
        return responses.trouble(response)
    body = response.body if response.status < 300 else b""
    return {token: Rules.parse(body, token) for token in (OPENAI_ADS, OPENAI_SEARCH)}


def _by_ending(seen: Look) -> Verdict:
    """For anything but a page. Raises `Unread` again where we chose not to ask or read."""
    answer = seen.answer
    reason = responses.trouble(answer)
    match seen.ending:
        case Ending.REFUSED:
            return None, phrase(f"{reason}, which does not tell whether {OPENAI_ADS} is let in")
        case Ending.WE_FAILED:
            return None, reason
        case Ending.SITE_FAILED:
            return (
                (False, reason)
                if seen.confirmed
                else (None, phrase(f"{reason}; not confirmed yet"))
            )
    if isinstance(answer, Unread) and answer.status not in responses.REDIRECTS:
        raise answer
    return False, reason


def _with_changes(before: Mapping[str, Any], found: Destination) -> Destination:
    price = Price(**before["last_price"]) if before["last_price"] else None
    return replace(
        found,
        changes=list(_changes(before, price, found)),
        previous_check=before["checked_at"],
        last_price=found.last_price or (None if found.reachable else price),
    )


def _changes(before: Mapping[str, Any], price: Price | None, now: Destination) -> Iterator[str]:
    if before["reachable"] != now.reachable:
        yield phrase(f"it was {_STATES[before['reachable']]} and is now {_STATES[now.reachable]}")
    if before["status"] != now.status:
        old, new = (status or phrase("none") for status in (before["status"], now.status))
        yield phrase(f"the status changed from {old} to {new}")
    if page_key(before["final_url"]) != page_key(now.final_url):
        yield phrase(f"it ended at {before['final_url']} and now ends at {now.final_url}")
    if price and now.last_price and str(price) != str(now.last_price):
        yield phrase(f"the price changed from {price} to {now.last_price}")
    elif price and not now.last_price and now.reachable:
        yield phrase(f"the price was {price}, and the page now shows none")
    elif now.last_price and not price and before["reachable"]:
        yield phrase(f"the page now shows a price, {now.last_price}")
