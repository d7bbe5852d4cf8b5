"""What an answer says of a link."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scrapy.http import Response

from kodybot.items.links import LinkAnswer
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.utils.phrases import phrase
from kodybot.web import responses

LINK_DEAD = phrase("A link is dead.")


@dataclass
class Link:
    url: str
    status: int
    found_on: str
    about: str = ""


@check("warning", "Correct or remove the link, or redirect its address.")
def link_dead(link: Link) -> Iterator[Problem]:
    """A link leads to a page that is gone."""
    if link.status in responses.GONE:
        evidence = f"It answered {responses.describe(link.status)}. Linked from {link.found_on}"
        yield Problem(LINK_DEAD, evidence, status=link.status)
    elif link.status >= 400:
        raise CannotTell


def judge(response: Response, now: str) -> LinkAnswer:
    status = response.status
    answer = LinkAnswer(url=response.url, verdict="unknown", status=status, checked_at=now)
    if refusal := responses.refusal(response):
        return replace(answer, reason=refusal)
    if 200 <= status < 300:
        return replace(answer, verdict="alive")
    if location := responses.location(response):
        return replace(answer, verdict="redirected", location=location)
    verdict = "dead" if status in responses.GONE else "unknown"
    return replace(answer, verdict=verdict, reason=f"it answered {responses.describe(status)}")
