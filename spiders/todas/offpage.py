from collections.abc import AsyncIterator

from kodybot.items.todas import OffpageResult
from kodybot.policy import TODAS
from kodybot.schedule import Schedule
from kodybot.storage import watched
from kodybot.tasks.offpage import OffpageTask


class Offpage(OffpageTask):
    """Sees which sites link to a client or name it, on their home and retailer pages."""

    name = "todas_offpage"
    policy = TODAS.but(word="Offpage", renders=True, keeps=(OffpageResult,))
    schedule = Schedule(hours=(5,), minute=20, day=3)

    async def visit(self, url: str) -> AsyncIterator[OffpageResult]:
        survey = await self.survey(url)
        for site, client in self.clients[url].items():
            key = watched.Key(self.name, url, site)
            notes = await self.runtime.state.ask(watched.load, key)
            result = survey.result(url, client, notes.get("links"), notes.get("found_on"))
            yield result
            notes |= dict(client=client.url, names=client.names)
            # A page that was not read loses no link.
            if result.links is not None:
                notes |= dict(links=result.links, found_on=result.found_on)
            await self.runtime.state.ask(watched.save, (key, notes))
