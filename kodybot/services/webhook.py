"""Incoming webhooks of Slack, Discord and Teams. An address is a secret, so nothing repeats it."""

import asyncio
import html
import json
import re
import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from kodybot.errors import WrongCall
from kodybot.services.messages import TIMEOUT, Channel, Line, NotDelivered, Refused, Span
from kodybot.web.responses import describe
from kodybot.web.retry_after import seconds_to_wait
from kodybot.web.urls import BadAddress, normalise, path_of

_DISCORD = re.compile(r"/api(?:/v\d+)?/webhooks/[^/]+/[^/]+/?$").search
_DISCORD_AS_SLACK = re.compile(r"/slack/?$").search
_TEAMS = re.compile(r"/webhookb2/|/workflows/[^/]+/triggers/").search
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]]")
_ABOUT_THE_MESSAGE = (400, 413, 422)


class Webhook(Channel):
    query: ClassVar[dict[str, str]] = {}

    def __init__(self, url: str) -> None:
        self._url = url

    @abstractmethod
    def payload(self, lines: Sequence[Line]) -> dict[str, Any]: ...

    def post(self, subject: str, lines: Sequence[Line]) -> None:
        asyncio.run(self._post(self.payload(lines)))

    async def _post(self, payload: dict[str, Any]) -> None:
        import aiohttp

        timeout = aiohttp.ClientTimeout(total=TIMEOUT, ceil_threshold=TIMEOUT + 1)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
                session.post(
                    self._url, params=self.query, json=payload, allow_redirects=False
                ) as answer,
            ):
                status, retry_after = answer.status, answer.headers.get("Retry-After", "")
        except TimeoutError:
            # A slow webhook may well have taken the message, and would get it again and again.
            raise NotDelivered(f"the webhook did not answer in {TIMEOUT} s") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            reason = f"the webhook cannot be reached ({type(error).__name__})"
            raise NotDelivered(reason, wait=0) from None
        reason = f"the webhook answered {describe(status)}"
        if status in (408, 429) or status >= 500:
            raise NotDelivered(reason, seconds_to_wait(retry_after, time.time()) or 0)
        if not 200 <= status < 300:
            raise Refused(reason) if status in _ABOUT_THE_MESSAGE else NotDelivered(reason)


class Slack(Webhook):
    longest = 4000
    marks: ClassVar[dict[str, str]] = {"": "{}", "bold": "*{}*", "link": "{}"}

    def written(self, line: Line) -> str:
        return "".join(self.marks[style].format(html.escape(text, False)) for text, style in line)

    def payload(self, lines: Sequence[Line]) -> dict[str, Any]:
        # A preview would have the chat service visit the page, outside the bots' promises.
        text = "\n".join(map(self.written, lines))
        return {"text": text, "unfurl_links": False, "unfurl_media": False}


class DiscordAsSlack(Slack):
    longest = 2000
    # Discord makes no preview of an address in angle brackets.
    marks = Slack.marks | {"link": "<{}>"}


class Discord(Webhook):
    longest = 2000
    # Without it, Discord answers before it knows whether it has kept the message.
    query: ClassVar[dict[str, str]] = {"wait": "true"}

    def written(self, line: Line) -> str:
        return "".join(
            f"<{text}>" if style == "link" else _escaped(text).join(["**" * bool(style)] * 2)
            for text, style in line
        )

    def payload(self, lines: Sequence[Line]) -> dict[str, Any]:
        text, no_previews = "\n".join(map(self.written, lines)), 1 << 2
        return {"content": text, "allowed_mentions": {"parse": []}, "flags": no_previews}


class Teams(Webhook):
    """An Adaptive Card of text runs, which are never read as Markdown."""

    # Its limit is 28 KB for the whole message, which it may count in UTF-16.
    longest = 13_000

    def written(self, line: Line) -> str:
        return f"{json.dumps(_block(line, False))},"

    def payload(self, lines: Sequence[Line]) -> dict[str, Any]:
        body = [_block(line, n > 0 and not lines[n - 1]) for n, line in enumerate(lines) if line]
        card = dict(type="AdaptiveCard", version="1.2", body=body, msteams={"width": "Full"})
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        return {"type": "message", "attachments": [attachment]}


def webhook_at(url: str, source: str) -> Webhook:
    """The service is known by the address's path. Any other is taken to understand Slack's form."""
    try:
        path = path_of(normalise(url))
    except BadAddress as error:
        raise WrongCall(f"{source} is {error}.") from None
    kinds = ((_DISCORD, Discord), (_DISCORD_AS_SLACK, DiscordAsSlack), (_TEAMS, Teams))
    return next((kind(url) for fits, kind in kinds if fits(path)), Slack(url))


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _block(line: Line, follows_gap: bool) -> dict[str, Any]:
    spacing = "Medium" if follows_gap else "None"
    return {"type": "RichTextBlock", "spacing": spacing, "inlines": list(map(_run, line))}


def _run(span: Span) -> dict[str, Any]:
    styles: dict[str, dict[str, Any]] = {
        "bold": {"weight": "Bolder"},
        "link": {"selectAction": {"type": "Action.OpenUrl", "url": span.text}},
    }
    return {"type": "TextRun", "text": span.text, **styles.get(span.style, {})}
