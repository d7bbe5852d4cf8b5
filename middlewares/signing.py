"""Web Bot Auth for the bots that promise it."""

from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.web.urls import authority_of


class SigningMiddleware(Component):
    """A signature lasts a minute, so the handler makes it after the wait for a turn."""

    async def process_request(self, request: BotRequest) -> None:
        request.sign = self._headers if request.policy.bot.signed else None

    def _headers(self, request: BotRequest) -> dict[str, str]:
        agent = self.runtime.identity(request.policy.bot).signature_agent
        assert agent
        return self.runtime.signer.headers(authority_of(request.url), agent)
