from collections.abc import AsyncIterator

from kodybot.errors import Unread
from kodybot.tasks.base import Task
from spiders.todas.data_study.study import (
    FILES,
    PROFILE,
    SITEMAPS,
    STUDY,
    Indicators,
    Study,
    Total,
    Totals,
)


class DataStudy(Task):
    """Counts how ready stores are for AI commerce, in at most ten requests a store."""

    name = "todas_data_study"
    policy = STUDY.but(keeps=(Indicators, Total))
    borrows = (FILES, PROFILE, SITEMAPS)

    def prepare(self) -> None:
        super().prepare()
        self.totals = Totals()

    async def visit(self, url: str) -> AsyncIterator[Indicators]:
        study = Study(self, url)
        try:
            await study.run()
        except Unread as unread:
            await self.skip(url, unread.reason, unread.status)
        self.totals.add(study.found)
        yield study.found

    async def run(self) -> None:
        # A store that is listed twice, as with and without www, must not count twice.
        for queue in self.queues.values():
            while len(queue) > 1:
                await self.skip(queue.pop(), f"it is on the same site as {queue[0]}")
        await super().run()
        for total in self.totals.items(self.runtime.identity(self.policy.bot).page):
            await self.keep(total)
