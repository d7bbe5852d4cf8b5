"""An index that a test fills and searches directly. Addresses are written without `https://`."""

from kodybot.codai import index
from kodybot.codai.items import IndexedPage
from kodybot.codai.query import Search
from kodybot.codai.ranking import find
from kodybot.codai.spelling import suggest
from kodybot.codai.terms import language_of
from kodybot.storage.opening import open_index


def indexed(name, text, title="", published=None):
    url, language = f"https://{name}", language_of(text, "en")
    return IndexedPage(
        url=url,
        final_url=url,
        status=200,
        title=title,
        text=text,
        language=language,
        published_at=published,
    )


class Library:
    def __init__(self, config):
        self.config, self.database = config, open_index(config)

    def __call__(self, *pages):
        """Stores pages given as (address, text, published), and returns `search`."""
        self.put(*(indexed(name, text, published=published) for name, text, published in pages))
        return self.search

    def put(self, *pages):
        with self.database.writing() as tx:
            index.put(tx, list(map(index.analyse, pages)))

    def remove(self, *names):
        with self.database.writing() as tx:
            index.remove(tx, [[f"https://{name}" for name in names]])

    def results(self, query, **options):
        return [
            hit.result for hit in find(self.database, Search(query=query, **options), self.config)
        ]

    def search(self, query, **options):
        return [each.url.removeprefix("https://") for each in self.results(query, **options)]

    def suggest(self, query):
        return suggest(self.database, Search(query=query))
