from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.items.base import Item, Reason, Word, kind
from kodybot.items.findings import AI_SHUT_OUT
from kodybot.items.limits import Max
from kodybot.kody.firecrawl import VendorFailed
from kodybot.kody.link_check import LINK_CHECK
from kodybot.kody.pages import PageReader
from kodybot.kody.site_crawl import HOW_TO_REGISTER
from kodybot.parsing.document import Document
from kodybot.policy import ANY_TYPE
from kodybot.storage.clients import subject_of
from kodybot.tasks.base import Task
from kodybot.tasks.checks import Problem, check
from kodybot.tasks.clients import ClientTask, Recheck
from kodybot.utils.phrases import phrase
from kodybot.web import ai_robots, responses
from kodybot.web.llms_txt import why_not_llms_txt
from kodybot.web.robots import Rules
from kodybot.web.urls import origin_of, path_of, redact, site_of

Signals = Annotated[list[Word], Max(4)]


@dataclass
class RobotAccess:
    name: Word
    operator: Word
    purpose: Word
    access: Word
    """allowed, partly allowed, shut out or unknown"""
    content_signal: Signals


@dataclass(kw_only=True)
class AiAccess(Item):
    kind: str = kind("ai_access")
    robots: Annotated[list[RobotAccess], Max(100)]
    content_signal: Signals
    """For the robots that no group names, such as "ai-train=no"."""
    llms_txt: bool | None
    reason: Reason
    advice: Annotated[list[Reason], Max(10)]

    def label(self) -> str:
        return "examined"

    def summary(self) -> str:
        groups: dict[str, list[str]] = {}
        for robot in self.robots:
            groups.setdefault(robot.access, []).append(robot.name)
        parts = [
            f"{access}: {', '.join(names) if len(names) < 6 else f'{len(names)} robots'}"
            for access, names in sorted(groups.items(), reverse=True)
        ]
        return " · ".join((*parts, *self.content_signal, self.reason, *self.advice))


_IF_SHUT_OUT = {
    "ads": phrase("Adverts cannot be approved while robots.txt shuts out %(names)s."),
    "search": phrase("AI answers cannot cite the site while robots.txt shuts out %(names)s."),
    "user": phrase(
        "Assistants may not open the site for a visitor while robots.txt shuts out %(names)s."
    ),
    "grounding": phrase(
        "Gemini's answers cannot draw on the site while robots.txt closes it to %(names)s, "
        "which is a token and not a crawler."
    ),
}


@dataclass
class RobotsRead:
    url: str
    robots: list[RobotAccess]


@check("error", "Remove the rule from robots.txt, or mute this if it is meant.")
def ai_robots_shut_out(file: RobotsRead) -> Iterator[Problem]:
    """robots.txt shuts out a robot for adverts or AI search, or (a warning) one for users."""
    wanted = [robot for robot in file.robots if robot.purpose in ("ads", "search", "user")]
    if closed := [robot for robot in wanted if robot.access == ai_robots.SHUT_OUT]:
        yield Problem(
            "robots.txt shuts out AI robots that bring customers.",
            " ".join(_advice(closed)),
            severity="warning" if all(robot.purpose == "user" for robot in closed) else None,
            cause=AI_SHUT_OUT,
        )


class AiAccessCheck(ClientTask):
    """Shows which AI robots a site lets in, and whether it has an llms.txt."""

    name = "kody_ai_access"
    policy = LINK_CHECK.but(reads=ANY_TYPE, once_per=None, keeps=(AiAccess,))
    judges = (ai_robots_shut_out,)
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER

    @classmethod
    def to_recheck(cls, subject: str, wanted: Recheck) -> dict[str, Any]:
        return {"url": subject}

    @cached_property
    def reader(self) -> PageReader:
        return PageReader(self, self.policy)

    async def visit(self, url: str) -> AsyncIterator[AiAccess]:
        response = await self.robots_file(url)
        status = response.status
        if status == 429 or status >= 500:
            reason = f"robots.txt answered {responses.describe(status)}, so nothing is read"
            raise Unread(reason, status)
        body, about_robots = await _robots_txt(self.reader, url, response)
        # A bare domain often sends everything on to www, and llms.txt is asked without redirects.
        moved = path_of(response.url) == "/robots.txt" and site_of(response.url) == site_of(url)
        exists, about_llms = await _llms_txt(self, origin_of(response.url if moved else url))
        robots = [_access(robot, body) for robot in ai_robots.known().values()]
        if body is None:
            self.doubt(url, about_robots)
        else:
            self.examine(RobotsRead(f"{subject_of(url)}robots.txt", robots))
        yield AiAccess(
            url=url,
            robots=robots,
            content_signal=_signals(Rules.parse(body or b"", "*")),
            llms_txt=exists,
            reason="; ".join(filter(None, (about_robots, about_llms))),
            advice=_advice(robots),
        )


async def _robots_txt(reader: PageReader, url: str, own: Response) -> tuple[bytes | None, str]:
    """The file, or None if we cannot know what it says."""
    if own.status not in (401, 403):
        return _file_in(own, own.body)
    refused = phrase(f"the site refused KodyBot's request for robots.txt ({own.status})")
    if not reader.vendor.is_configured:
        return None, phrase(
            f"{refused}, and without FIRECRAWL_API_KEY there is no other way to read it"
        )
    try:
        response = await reader.through_vendor(f"{origin_of(url)}/robots.txt")
        body, about = _file_in(response, _unwrapped(response))
    except (VendorFailed, Unread) as error:
        return None, phrase(f"{refused}, and {error.reason}")
    return body, ": ".join(filter(None, (phrase(f"{refused}, so the vendor fetched it"), about)))


def _file_in(response: Response, body: bytes) -> tuple[bytes | None, str]:
    if responses.refusal(response) or response.status >= 500:
        return None, phrase(f"robots.txt could not be read: {responses.trouble(response)}")
    if response.status >= 300:
        return b"", phrase(f"there is no robots.txt ({response.status}), so every robot is allowed")
    return body, ""


def _unwrapped(response: Response) -> bytes:
    """A browser shows a text file inside a page of its own making."""
    if not response.text.lstrip().startswith("<"):
        return response.body
    body = Document(response.text, response.url).tree.body
    return body.text().encode() if body else b""


async def _llms_txt(task: Task, origin: str) -> tuple[bool | None, str]:
    try:
        response = await task.fetch(f"{origin}/llms.txt")
    except Unread as unread:
        return None, phrase(f"llms.txt was not read: {unread.reason}")
    if refusal := responses.refusal(response):
        return None, phrase(f"llms.txt was not read: {refusal}")
    if target := responses.location(response):
        if path_of(target).endswith((".txt", ".md")):
            return None, phrase(
                f"llms.txt redirects to {redact(target)}, which this check does not follow"
            )
        return False, phrase("there is no llms.txt: its address redirects to a page")
    if response.status in responses.GONE:
        return False, phrase("there is no llms.txt")
    if response.status >= 300:
        return None, phrase(f"llms.txt answered {responses.describe(response.status)}")
    if why := why_not_llms_txt(response):
        return False, phrase(f"there is no llms.txt: {why}")
    return True, phrase("llms.txt exists")


def _access(robot: ai_robots.AiRobot, body: bytes | None) -> RobotAccess:
    rules = robot.rules_in(body or b"")
    access = "unknown" if body is None else ai_robots.access(rules)
    return RobotAccess(robot.token, robot.operator, robot.purpose, access, _signals(rules))


def _signals(rules: Rules) -> list[str]:
    return [f"{use}={said}" for use, said in rules.signals.items()]


def _advice(robots: list[RobotAccess]) -> list[str]:
    """Keeping training robots out is a choice that costs no customers, so it gets none."""
    shut_out = [robot for robot in robots if robot.access == ai_robots.SHUT_OUT]
    return [
        advice % {"names": ", ".join(names)}
        for purpose, advice in _IF_SHUT_OUT.items()
        if (names := [robot.name for robot in shut_out if robot.purpose == purpose])
    ]
