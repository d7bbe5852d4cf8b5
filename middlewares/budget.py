"""Caps what one run asks of one site, where a policy promises a number."""

from collections import Counter

from kodybot.downloader.request import BotRequest
from kodybot.errors import NotSent
from kodybot.policy import Delivery, Role


class BudgetMiddleware:
    def __init__(self) -> None:
        self._requests: Counter[str] = Counter()
        self._pages: Counter[tuple[str, str | None]] = Counter()

    async def process_request(self, request: BotRequest) -> None:
        policy, site = request.policy, request.site
        if request.delivery is Delivery.NOWHERE:
            return
        if most := policy.max_requests_per_site:
            if self._requests[site] >= most:
                raise NotSent(f"the {most} requests that one site gets are used up")
            self._requests[site] += 1
        is_new_page = policy.role is Role.PAGE and not request.hops and not request.retried
        if (most := policy.max_pages_per_site) and is_new_page:
            if self._pages[site, policy.word] >= most:
                raise NotSent(f"it is beyond the {most} pages read of one site")
            self._pages[site, policy.word] += 1
