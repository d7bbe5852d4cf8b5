"""Refuses a request without a declared policy, and gives every other its bot's name."""

import logging
import re
from collections.abc import Callable
from fnmatch import translate
from functools import cache

from scrapy import Request

from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.errors import NotSent
from kodybot.tasks.base import Task
from kodybot.web.urls import path_of

logger = logging.getLogger(__name__)

_HARMLESS = ("accept", "accept-language", "content-type", "if-modified-since", "if-none-match")


class IdentityMiddleware(Component):
    async def process_request(self, request: Request) -> None:
        task = self.crawler.spider
        declared = task.policies if isinstance(task, Task) else frozenset()
        if not isinstance(request, BotRequest) or request.policy not in declared:
            reason = "a request without a declared policy is refused; use `scrapy crawl TASK`"
            logger.error("Not sent: %s.", reason)
            raise NotSent(reason)
        policy = request.policy
        misplaced_body = request.body and request.method != "POST"
        if misplaced_body or not policy.allows(request.method, path_of(request.url)):
            raise NotSent(f"the task's policy does not allow this {request.method} request")

        allowed = _allowed_headers(policy.extra_headers)
        for name in [name for name in request.headers if not allowed(name.decode())]:
            del request.headers[name]
        # Scrapy would let `meta` choose another handler, or a file to write the body to.
        request.meta.clear()

        request.token = self.runtime.identity(policy.bot).name
        request.user_agent = self.runtime.user_agent(policy)


@cache
def _allowed_headers(extra: tuple[str, ...]) -> Callable[[str], object]:
    return re.compile("|".join(map(translate, (*_HARMLESS, *extra))), re.IGNORECASE).match
