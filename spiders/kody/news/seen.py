"""Which entries are new. Only digests of what a feed says are kept.

An entry is known by the feed's id for it, by its story (page, fragment, title and day), or by its
page alone. The page is not enough where the feed itself tells entries on one page apart.
"""

from collections import Counter
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import select

from kodybot.parsing.feeds import Entry
from kodybot.storage.batcher import about
from kodybot.storage.tables.kody import articles_seen
from kodybot.storage.transaction import Transaction
from kodybot.utils.parts import in_parts
from kodybot.web.canonical import page_key
from kodybot.web.urls import site_of


class Seen(NamedTuple):
    page: str
    """Its page's digest, or its story's if that page has other articles."""
    site: str
    url: str
    entry: str | None
    """The feed's own id for it, which outlasts a change of address."""
    tries: int = 0
    done: bool = False
    story: str | None = None
    feed: str | None = None


class Listed(NamedTuple):
    """An entry as its feed lists it now."""

    entry: Entry
    seen: Seen
    shares_page: bool


def listed(feed: str, entries: list[Entry]) -> list[Listed]:
    """Each article once."""
    found: dict[str, tuple[Entry, Seen]] = {}
    for entry in entries:
        page, id_ = page_key(entry.url), entry.id and _digest(feed, entry.id)
        story = _digest(
            page, entry.fragment, entry.title or entry.summary, (entry.published_at or "")[:10]
        )
        if story in found and id_ and found[story][0].url == entry.url:
            story = _digest(story, id_)
        seen = Seen(
            _digest(page), site_of(entry.url), entry.url, id_, story=story, feed=_digest(feed)
        )
        found.setdefault(story, (entry, seen))
    on_page = Counter(seen.page for _, seen in found.values())
    return [
        Listed(entry, seen, on_page[seen.page] > 1 or not entry.has_page)
        for entry, seen in found.values()
    ]


def recall(tx: Transaction, articles: list[Listed]) -> list[Seen]:
    """The row to note for each article, with the tries that it has had and whether it is done."""
    known: dict[str | None, Seen] = {}
    for some in in_parts(each.seen for each in articles):
        same_page = articles_seen.c.page.in_(
            [key for each in some for key in (each.page, each.story)]
        )
        same_entry = articles_seen.c.entry.in_([each.entry for each in some if each.entry])
        for row in tx.execute(select(articles_seen).where(same_page | same_entry)):
            was = Seen(**row._asdict())
            known |= dict.fromkeys(filter(None, (was.page, was.entry, was.story)), was)
    return [_row_for(each, known) for each in articles]


@about(lambda article: [f"article {article.page}"])
def note(tx: Transaction, articles: list[Seen]) -> list[bool]:
    """False for one that another run has finished meanwhile, as our lock on it ran out."""
    tx.insert_new(articles_seen, [each._replace(done=False)._asdict() for each in articles])
    unfinished = articles_seen.update().filter_by(done=False)
    return [
        bool(tx.execute(unfinished.filter_by(page=each.page), each._asdict()).rowcount)
        for each in articles
    ]


def _row_for(article: Listed, known: dict[str | None, Seen]) -> Seen:
    entry, seen, shares_page = article
    if was := known.get(seen.entry) or known.get(seen.story):
        return was
    was = known.get(seen.page)
    if shares_page or (was and was.feed == seen.feed and (entry.id or entry.fragment)):
        return seen._replace(page=seen.story or "")
    return was or seen


def _digest(*parts: str) -> str:
    return sha256(" ".join(parts).encode(errors="replace")).hexdigest()[:32]
