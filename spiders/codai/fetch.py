from collections.abc import AsyncIterator

from kodybot.inputs import arguments
from kodybot.items.codai import FetchedPage
from kodybot.tasks.base import Task
from kodybot.tasks.fetching import FETCH, Format, fetch_page


class Fetch(Task):
    """Reads one address because a person or their agent asked, and keeps nothing."""

    name = "codai_fetch"
    policy = FETCH
    stores_results = False

    class Arguments(arguments.Arguments):
        format: Format = "markdown"

    async def visit(self, url: str) -> AsyncIterator[FetchedPage]:
        yield await fetch_page(self, url, self.args.format)
