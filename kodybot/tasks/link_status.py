"""What an answer says of a link."""

from dataclasses import replace

from scrapy.http import Response

from kodybot.items.links import LinkAnswer
from kodybot.web import responses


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
