from collections.abc import AsyncIterator

from pydantic import PositiveInt

from kodybot.codai import index
from kodybot.codai.indexing_rules import for_control_files
from kodybot.codai.items import IN_THE_INDEX, Rechecked
from kodybot.codai.refreshing import refresh, remove_expired
from kodybot.errors import NotSent
from kodybot.policy import CODAI, bots
from kodybot.policy.schedule import Schedule
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.web.canonical import without_tracking


class Recheck(Task):
    """Checks that indexed pages still exist: those named, or those longest unchecked."""

    name = "codai_recheck"
    policy = CODAI.but(bot=bots.CODAI_SEARCH, keeps=(Rechecked,))
    borrows = (for_control_files(policy),)
    schedule = Schedule(hours=(1,), minute=35, needs="seed")
    withholds = IN_THE_INDEX

    class Arguments(arguments.Arguments):
        max_pages: PositiveInt = 1000

    args: Arguments

    def registered(self) -> list[str]:
        with self.runtime.index.database.reading() as connection:
            return index.longest_unchecked(connection, self.args.max_pages)

    async def run(self) -> None:
        await super().run()
        await remove_expired(self)

    async def visit(self, url: str) -> AsyncIterator[Rechecked]:
        if not await self.runtime.index.run(index.holds, address := without_tracking(url)):
            raise NotSent("it is not in the index")
        checked = await refresh(self, address, self.policy, *self.borrows, conditional=True)
        checked.url = url
        yield checked
