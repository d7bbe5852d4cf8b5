from contextlib import aclosing

from kodybot.codai.items import IN_THE_INDEX
from kodybot.codai.verified_search import SEARCH, VerifiedSearch, Verifier
from kodybot.errors import WrongCall
from kodybot.tasks import arguments
from kodybot.tasks.base import Task


class Search(Task):
    """Searches the index, and downloads the results to see that each quote is really there."""

    name = "codai_search"
    policy = SEARCH
    withholds = IN_THE_INDEX
    needs_addresses = False

    class Arguments(arguments.Arguments, VerifiedSearch):
        pass

    args: Arguments

    def prepare(self) -> None:
        if self.queues:
            raise WrongCall(f"{self.name} takes no address. To search one site: -a site=NAME.")
        super().prepare()
        self.runtime.index  # noqa: B018

    async def run(self) -> None:
        async with aclosing(Verifier(self)) as verifier:
            answer = await verifier.search(self.args)
        for result in answer.results:
            await self.keep(result)
        for url, unread in answer.unread.items():
            await self.skip(url, unread.reason, unread.status)
