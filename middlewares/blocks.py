"""Stops requests to what an owner has opted out."""

from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.policy import Role
from kodybot.storage.blocks import Blocked
from kodybot.utils.phrases import phrase


class BlocksMiddleware(Component):
    async def process_request(self, request: BotRequest) -> None:
        self._refuse_if_blocked(request)
        # A block may arrive while the request waits for its turn, or while it is answered.
        request.before_sending.append(self._refuse_if_blocked)

    async def process_response(self, request: BotRequest, response: Response) -> Response:
        self._refuse_if_blocked(request)
        return response

    def _refuse_if_blocked(self, request: BotRequest) -> None:
        block = self.runtime.blocks.find(request.policy.bot, request.url)
        # The site's other pages still depend on its robots.txt.
        if block and (block.whole_site or request.policy.role is not Role.ROBOTS):
            raise Blocked(
                phrase(f"it redirects, and {block.reason}") if request.hops else block.reason
            )
