from collections.abc import AsyncIterator

from pydantic import Field

from kodybot.inputs import arguments
from kodybot.items.base import Item
from kodybot.items.kody import Article
from kodybot.policy import KODY
from kodybot.schedule import EVERY_HOUR, Schedule
from kodybot.tasks.base import Task
from kodybot.tasks.news import FEEDS, new_articles


class News(Task):
    """Follows the chosen feeds and news pages, and reads the articles that are new."""

    name = "kody_news"
    policy = KODY.but(keeps=(Article,))
    borrows = (FEEDS,)
    schedule = Schedule(hours=EVERY_HOUR, minute=20, needs="feed")
    registered_as = "feed"
    how_to_register = "scrapy sites add ADDRESS --bot kody --as feed"

    class Arguments(arguments.Arguments):
        max_articles: int = Field(50, ge=1)

    def visit(self, url: str) -> AsyncIterator[Item]:
        return new_articles(self, url, self.args.max_articles)
