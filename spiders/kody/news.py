import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, NamedTuple

from pydantic import Field
from scrapy.http import Response
from sqlalchemy import select

from kodybot.errors import Excluded, RobotsDisallowed, Unread
from kodybot.items.base import Item, Line, Reason, Skipped, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.parsing.article import take_article
from kodybot.parsing.news import Entry, feed_entries, is_feed, page_entries, plain_text
from kodybot.policy import ANY_TYPE, KODY, Robots
from kodybot.policy.schedule import EVERY_HOUR, Schedule
from kodybot.storage.database import Transaction
from kodybot.storage.locks import locked
from kodybot.storage.tables.kody import articles_seen, news_feeds
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.web import responses
from kodybot.web.canonical import page_key
from kodybot.web.news_dates import in_utc
from kodybot.web.urls import site_of
from kodybot.web.validators import Validators


@dataclass(kw_only=True)
class Article(Item):
    kind: str = kind("article")
    feed: Url
    title: Line
    published_at: Word | None = None
    """In UTC. None where no whole date is stated."""
    summary_text: Annotated[str, Max(1000)] = ""
    text: Annotated[str, Max(60_000)] | None = None
    reason: Reason | None = None
    """Why there is no text."""

    def label(self) -> str:
        return "new"

    def summary(self) -> str:
        return " · ".join(filter(None, (self.title, (self.published_at or "")[:10], self.reason)))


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


def load_feed(tx: Transaction, urls: list[str]) -> list[Feed | None]:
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


FEEDS = KODY.but(robots=Robots.IGNORE, reads=ANY_TYPE)
MOST_TRIES = 3

_ACCEPT = "application/atom+xml, application/rss+xml, application/xml, text/html;q=0.9, */*;q=0.5"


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

    args: Arguments

    async def visit(self, url: str) -> AsyncIterator[Item]:
        state, most = self.runtime.state, self.args.max_articles
        response = await _ask(self, url, await state.run(load_feed, url))
        if response.status == 304:
            return
        entries = await _entries(self, response)
        seen = await asyncio.gather(*(state.run(recall, _seen(url, each)) for each in entries))
        new = {each.page: (entry, each) for entry, each in zip(entries, seen, strict=True)}
        due = [pair for pair in new.values() if not pair[1].done]
        due.sort(key=lambda pair: pair[0].published_at or "", reverse=True)
        finished = len(due) <= most
        for entry, article in due[:most]:
            # Another feed, or another process, may have the same article.
            async with locked(state, f"article {article.page}"):
                if (article := await state.run(recall, article)).done:
                    continue
                items = await _read(self, url, entry, last_try=article.tries + 1 >= MOST_TRIES)
                for item in items:
                    yield item
                done = any(isinstance(item, Article) for item in items)
                await state.run(note, article._replace(tries=article.tries + 1, done=done))
                finished &= done
        if len(due) > most:
            reason = (
                f"{len(due) - most} older articles wait for the next run (-a max_articles={most})"
            )
            yield Skipped(url=url, reason=reason)
        # A 304 next time would hide the articles that are still to be read.
        etag, last_modified = Validators.of(response) if finished else Validators()
        await state.run(save_feed, Feed(url, site_of(url), etag or "", last_modified or ""))


async def _ask(task: Task, url: str, known: Feed | None) -> Response:
    conditions = Validators(known.etag, known.last_modified).headers if known else {}

    async def carry_on(target: str) -> dict[str, str]:
        return conditions if site_of(target) == site_of(url) else {}

    return await task.fetch(
        url, FEEDS, headers={"Accept": _ACCEPT, **conditions}, on_redirect=carry_on
    )


async def _entries(task: Task, response: Response) -> list[Entry]:
    if response.status == 200 and is_feed(response.body):
        type_ = responses.header(response, "Content-Type")
        return await asyncio.to_thread(feed_entries, response.body, response.url, type_)
    if response.status == 200 and not responses.is_html(response):
        raise Unread(f"it is neither RSS, Atom nor a page ({responses.type_name(response)})", 200)
    if entries := page_entries(task.page_in(response)):
        return entries
    raise Unread("it is no feed, and the page links to no articles", response.status)


async def _read(task: Task, feed: str, entry: Entry, last_try: bool) -> list[Item]:
    """An article that cannot be read is passed on without text, unless a later run may read it."""
    article = Article(url=entry.url, feed=feed, title=entry.title, published_at=entry.published_at)
    try:
        article.summary_text = plain_text(entry.summary)
        response = await task.fetch(entry.url)
        page = task.page_in(response)
        description = page.meta_value("og:description", "description") or ""
        read = take_article(page)
    except Unread as unread:
        skipped = Skipped(url=entry.url, reason=unread.reason, status=unread.status)
        if (
            last_try
            or isinstance(unread, RobotsDisallowed | Excluded)
            or unread.status in responses.SHUT_OUT
        ):
            article.reason = f"the article was not read: {unread.reason}"
            return [article, skipped]
        skipped.reason += "; the next run tries again"
        return [skipped]
    article.title, article.text = article.title or read.title, read.text
    article.published_at = article.published_at or in_utc(read.published_at)
    article.summary_text = article.summary_text or " ".join(description.split())
    return [article]


def _seen(feed: str, entry: Entry) -> Seen:
    id_ = entry.id and _digest(f"{feed} {entry.id}")
    return Seen(_digest(page_key(entry.url)), site_of(entry.url), entry.url, id_)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
