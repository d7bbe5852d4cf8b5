import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple
from urllib.parse import quote

from pydantic import Field
from scrapy.http import Response
from sqlalchemy import select

from kodybot.errors import Excluded, NotSent, OwnFailure, RobotsDisallowed, Stalled, Unread
from kodybot.items.base import Item, Line, Reason, Skipped, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.parsing.article import take_article
from kodybot.parsing.feeds import Entry, feed_entries, plain_text, text_lines
from kodybot.policy import ANY_TYPE, KODY, Robots
from kodybot.policy.schedule import EVERY_HOUR, Schedule
from kodybot.storage.locks import locked
from kodybot.storage.tables.kody import news_feeds
from kodybot.storage.transaction import Transaction
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.web import responses
from kodybot.web.news_dates import in_utc
from kodybot.web.urls import site_of
from kodybot.web.validators import Validators
from spiders.kody.news.listing import page_entries
from spiders.kody.news.sections import section_at
from spiders.kody.news.seen import Listed, Seen, listed, note, recall


@dataclass(kw_only=True)
class Article(Item):
    kind: str = kind("article")
    feed: Url
    link: Url = ""
    """`url` with the fragment that the feed gives it."""
    title: Line
    published_at: Word | None = None
    """In UTC. None where no whole date is stated."""
    summary_text: Annotated[str, Max(1000)] = ""
    text: Annotated[str, Max(60_000)] | None = None
    reason: Reason | None = None
    """Why its page was not read."""

    def label(self) -> str:
        return "new"

    def summary(self) -> str:
        return " · ".join(filter(None, (self.title, (self.published_at or "")[:10], self.reason)))


class Feed(NamedTuple):
    url: str
    site: str
    etag: str
    last_modified: str


def load_feed(tx: Transaction, urls: list[str]) -> list[Feed | None]:
    rows = tx.execute(select(news_feeds).where(news_feeds.c.url.in_(urls)))
    found = {row.url: Feed(*row) for row in rows}
    return [found.get(url) for url in urls]


def save_feed(tx: Transaction, feeds: list[Feed]) -> None:
    tx.upsert(news_feeds, [each._asdict() for each in feeds])


FEEDS = KODY.but(robots=Robots.IGNORE, reads=ANY_TYPE)
MOST_TRIES = 3
_MOST_CONTENT = 500_000

_ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, application/xml,"
    " text/html;q=0.9, */*;q=0.5"
)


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
        entries = listed(url, _entries(self, response))
        seen = await asyncio.gather(*(state.run(recall, each) for each in entries))
        due = [each for each, was in zip(entries, seen, strict=True) if not was.done]
        due.sort(key=lambda each: each.entry.published_at or "", reverse=True)
        finished, reader = len(due) <= most, _Reader(self, url, response.url)
        for each in due[:most]:
            # Another feed, or another process, may have the same article.
            async with locked(state, f"article {each.seen.page}"):
                if (article := await state.run(recall, each)).done:
                    continue
                try:
                    items = await reader.read(each, last_try=article.tries + 1 >= MOST_TRIES)
                except (OwnFailure, Stalled) as ours:
                    # It uses up none of the article's tries.
                    finished = False
                    yield Skipped(url=each.entry.url, reason=ours.reason)
                    continue
                done = any(isinstance(item, Article) for item in items)
                await self._keep_once(article._replace(tries=article.tries + 1, done=done), items)
                finished &= done
        if len(due) > most:
            reason = (
                f"{len(due) - most} older articles wait for the next run (-a max_articles={most})"
            )
            yield Skipped(url=url, reason=reason)
        # A 304 next time would hide the articles that are still to be read.
        etag, last_modified = Validators.of(response) if finished else Validators()
        await state.run(save_feed, Feed(url, site_of(url), etag or "", last_modified or ""))

    async def _keep_once(self, article: Seen, items: list[Item]) -> None:
        await self.keep_with(note, article, lambda is_first: items if is_first else [])


async def _ask(task: Task, url: str, known: Feed | None) -> Response:
    conditions = Validators(known.etag, known.last_modified).headers if known else {}

    async def carry_on(target: str) -> dict[str, str]:
        return conditions if site_of(target) == site_of(url) else {}

    return await task.fetch(
        url, FEEDS, headers={"Accept": _ACCEPT, **conditions}, on_redirect=carry_on
    )


def _entries(task: Task, response: Response) -> list[Entry]:
    if response.status == 200:
        type_ = responses.header(response, "Content-Type")
        entries = feed_entries(response.body, response.url, type_)
        if entries is not None:
            return entries
        if not responses.is_html(response):
            raise Unread(f"it is neither a feed nor a page ({responses.type_name(response)})", 200)
    if entries := page_entries(task.page_in(response)):
        return entries
    raise Unread("it is no feed, and the page links to no articles", response.status)


class _Reader:
    """Reads one feed's articles. Entries that follow each other on one page share its answer."""

    def __init__(self, task: Task, feed: str, found_at: str) -> None:
        self._task, self._feed, self._found_at = task, feed, found_at
        self._last: tuple[str, Response] | None = None

    async def read(self, listed: Listed, last_try: bool) -> list[Item]:
        """One whose page cannot be read is passed on, unless a later run may read it."""
        entry, url = listed.entry, listed.entry.url
        link = f"{url}#{quote(entry.fragment, safe='/!=&:')}".removesuffix("#")
        article = Article(
            url=url, feed=self._feed, link=link, title=entry.title, published_at=entry.published_at
        )
        in_feed, items = "", list[Item]([article])
        try:
            article.summary_text = plain_text(entry.summary)
            in_feed = "\n".join(text_lines(entry.content[:_MOST_CONTENT]))
            if entry.has_page:
                await self._fill(article, listed, in_feed)
            else:
                if url != self._found_at:
                    await self._task.check_allowed(url)
                article.text = in_feed or "\n".join(text_lines(entry.summary[:_MOST_CONTENT]))
        except (OwnFailure, Stalled):
            raise
        except Unread as unread:
            skipped = Skipped.of(url, unread)
            is_final = isinstance(unread, RobotsDisallowed | Excluded)
            if not (last_try or is_final or unread.status in responses.SHUT_OUT):
                skipped.reason += "; the next run tries again"
                return [skipped]
            items.append(skipped)
            article.reason = f"the article was not read: {unread.reason}"
            # Where we may not ask for the page, its text is not ours to take from elsewhere.
            if in_feed and not isinstance(unread, NotSent):
                article.text = in_feed
                article.reason += "; its text is the feed's"
        if entry.content and article.text and not article.summary_text:
            article.summary_text = " ".join(in_feed.split())
        return items

    async def _fill(self, article: Article, listed: Listed, in_feed: str) -> None:
        if not self._last or self._last[0] != article.url:
            self._last = article.url, await self._task.fetch(article.url)
        page = self._task.page_in(self._last[1])
        description = page.meta_value("og:description", "description") or ""
        # The whole of a shared page is no one entry's text.
        own = listed.shares_page and (section_at(page, listed.entry.fragment) or in_feed)
        read = take_article(page)
        # A page with far less than the feed is a paywall's stub, or waits for its scripts.
        article.text = own or (in_feed if len(read.text) * 2 < len(in_feed) else read.text)
        article.title = article.title or read.title
        article.published_at = article.published_at or in_utc(read.published_at)
        if not listed.entry.content:
            article.summary_text = article.summary_text or " ".join(description.split())
