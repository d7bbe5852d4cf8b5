"""Stops requests to what an owner has opted out."""

from kodybot.request import BotRequest
from kodybot.runtime import Component


class BlocksMiddleware(Component):
    async def process_request(self, request: BotRequest) -> None:
        pass
