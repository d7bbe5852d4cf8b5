"""The articles that have been passed on, and each feed's validators."""

from typing import NamedTuple

from sqlalchemy import select

from kodybot.storage.database import Transaction
from kodybot.storage.tables.kody import articles_seen, news_feeds

_AT_ONCE = 500


class Feed(NamedTuple):
    url: str
    site: str
    etag: str
    last_modified: str


class Seen(NamedTuple):
    page: str
    """A digest of the address, without what varies between its spellings."""
    site: str
    url: str
    entry: str | None
    """A digest of the feed's own id for it, which outlasts a change of address."""
    tries: int = 0
    done: bool = False


def feed(tx: Transaction, urls: list[str]) -> list[Feed | None]:
    rows = tx.execute(select(news_feeds).where(news_feeds.c.url.in_(urls)))
    found = {row.url: Feed(*row) for row in rows}
    return [found.get(url) for url in urls]


def save_feed(tx: Transaction, feeds: list[Feed]) -> None:
    tx.upsert(news_feeds, [each._asdict() for each in feeds])


def recall(tx: Transaction, articles: list[Seen]) -> list[Seen]:
    """Each article, with the tries that it has had and whether it is done."""
    known: dict[str | None, Seen] = {}
    for start in range(0, len(articles), _AT_ONCE):
        some = articles[start : start + _AT_ONCE]
        same_page = articles_seen.c.page.in_([each.page for each in some])
        same_entry = articles_seen.c.entry.in_([each.entry for each in some if each.entry])
        for row in tx.execute(select(articles_seen).where(same_page | same_entry)):
            known |= dict.fromkeys(filter(None, (row.page, row.entry)), Seen(*row))
    before = (known.get(each.page) or known.get(each.entry) or each for each in articles)
    return [
        each._replace(tries=was.tries, done=was.done)
        for each, was in zip(articles, before, strict=True)
    ]


def note(tx: Transaction, articles: list[Seen]) -> None:
    tx.upsert(articles_seen, [each._asdict() for each in articles])
