from collections.abc import AsyncIterator

from kodybot.items.base import Item
from kodybot.tasks.base import Task
from kodybot.tasks.links import LINK_CHECK
from kodybot.tasks.sources import SOURCE_CHECK, SOURCE_PAGES, check_source


class SourceCheck(Task):
    """Finds what kind of site an AI answer cited, and how a business gets on it."""

    name = "kody_source_check"
    policy = SOURCE_CHECK
    borrows = (LINK_CHECK, SOURCE_PAGES)
    # It stores its answer in parts of its own, so that a block reaches each page's share.
    stores_results = False

    def visit(self, url: str) -> AsyncIterator[Item]:
        return check_source(self, url)
