from collections.abc import AsyncIterator
from functools import cached_property

from kodybot.items.kody_checks import Destination
from kodybot.policy import KODY, Robots
from kodybot.schedule import Schedule
from kodybot.tasks.base import Task
from kodybot.tasks.destinations import Destinations


class DestinationCheck(Task):
    """Checks that OpenAI can reach an advertised page, and what has changed on it."""

    name = "kody_destination_check"
    policy = KODY.but(word="destinationstjek", robots=Robots.IGNORE, keeps=(Destination,))
    schedule = Schedule(hours=(6,), needs="advert")
    registered_as = "advert"
    how_to_register = "scrapy sites add ADDRESS --bot kody --as advert"

    @cached_property
    def destinations(self) -> Destinations:
        return Destinations(self)

    async def visit(self, url: str) -> AsyncIterator[Destination]:
        destination = await self.destinations.check(url)
        if destination.reachable is False:
            self.worst_finding = "error"
        yield destination
