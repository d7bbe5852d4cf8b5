"""A Slack-compatible incoming webhook. Its address is a secret, so no message repeats it."""

import asyncio
import time

from kodybot.errors import WrongCall
from kodybot.web.responses import describe
from kodybot.web.retry_after import seconds_to_wait
from kodybot.web.urls import BadAddress, normalise

TIMEOUT = 10


class NotDelivered(Exception):
    def __init__(self, reason: str, wait: float | None = 0) -> None:
        """`wait` is the least time before another try, or None if one would not help now."""
        super().__init__(reason)
        self.wait = wait


class Webhook:
    def __init__(self, url: str, source: str) -> None:
        try:
            normalise(url)
        except BadAddress as error:
            raise WrongCall(f"{source} is {error}.") from None
        self._url = url

    def post(self, text: str) -> None:
        asyncio.run(self._post(text))

    async def _post(self, text: str) -> None:
        import aiohttp

        # A preview would have the chat service visit the page, outside the bots' promises.
        message = {"text": text, "unfurl_links": False, "unfurl_media": False}
        timeout = aiohttp.ClientTimeout(total=TIMEOUT, ceil_threshold=TIMEOUT + 1)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
                session.post(self._url, json=message, allow_redirects=False) as answer,
            ):
                status, retry_after = answer.status, answer.headers.get("Retry-After", "")
        except TimeoutError:
            # A slow webhook may well have taken the message, and would get it again and again.
            raise NotDelivered(f"the webhook did not answer in {TIMEOUT} s", wait=None) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise NotDelivered(f"the webhook cannot be reached ({type(error).__name__})") from None
        if not 200 <= status < 300:
            passing = status in (408, 429) or status >= 500
            wait = seconds_to_wait(retry_after, time.time()) or 0
            raise NotDelivered(
                f"the webhook answered {describe(status)}", wait if passing else None
            )
