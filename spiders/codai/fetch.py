from collections.abc import AsyncIterator

from kodybot.codai.fetching import FETCH, Format, fetch_page
from kodybot.codai.items import FetchedPage
from kodybot.tasks import arguments
from kodybot.tasks.base import Task


class Fetch(Task):
    """Reads one address because a person or their agent asked, and keeps nothing."""

    name = "codai_fetch"
    policy = FETCH
    stores_results = False

    class Arguments(arguments.Arguments):
        format: Format = "markdown"

    args: Arguments

    async def visit(self, url: str) -> AsyncIterator[FetchedPage]:
        yield await fetch_page(self, url, self.args.format)
