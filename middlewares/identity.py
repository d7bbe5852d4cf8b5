"""Refuses a request without a declared policy, and gives every other its bot's name."""

import logging
import re

from scrapy import Request

from kodybot.errors import NotSent
from kodybot.request import BotRequest
from kodybot.runtime import Component
from kodybot.tasks.base import Task
from kodybot.web.addresses import path_of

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
        if not _method_allowed(request):
            raise NotSent(f"the task's policy does not allow this {request.method} request")

        allowed = (*_HARMLESS, *map(str.lower, policy.extra_headers))
        for name in [name for name in request.headers if name.decode().lower() not in allowed]:
            del request.headers[name]
        # Scrapy would let `meta` choose another handler, or a file to write the body to.
        request.meta.clear()

        identity = self.runtime.identity(policy.bot)
        request.token = identity.name
        request.user_agent = policy.bot.user_agent(identity, policy.word)


def _method_allowed(request: BotRequest) -> bool:
    if request.method == "POST" and (paths := request.policy.post_paths):
        return bool(re.fullmatch(paths, path_of(request.url)))
    return request.method in ("GET", "HEAD") and not request.body
