"""Follows a feed or a news page, and passes each of its articles on once."""

import asyncio
from collections.abc import AsyncIterator
from hashlib import sha256

from scrapy.http import Response

from kodybot.errors import Closed, Excluded, Unread
from kodybot.items.base import Item, Skipped
from kodybot.items.kody import Article
from kodybot.policy import ANY_TYPE, KODY, Robots
from kodybot.reading.article import take_article
from kodybot.reading.news import Entry, feed_entries, is_feed, page_entries, plain_text
from kodybot.storage import news
from kodybot.storage.locks import locked
from kodybot.tasks.base import Task
from kodybot.web import answers
from kodybot.web.addresses import site_of
from kodybot.web.directives import Directives
from kodybot.web.news_dates import in_utc
from kodybot.web.spellings import page_key

FEEDS = KODY.but(robots=Robots.IGNORE, reads=ANY_TYPE)
MOST_TRIES = 3

_ACCEPT = "application/atom+xml, application/rss+xml, application/xml, text/html;q=0.9, */*;q=0.5"


async def new_articles(task: Task, url: str, most: int) -> AsyncIterator[Item]:
    state = task.runtime.state
    response = await _ask(task, url, await state.ask(news.feed, url))
    if response.status == 304:
        return
    entries = await _entries(task, response)
    seen = await asyncio.gather(*(state.ask(news.recall, _seen(url, each)) for each in entries))
    new = {each.page: (entry, each) for entry, each in zip(entries, seen, strict=True)}
    due = [pair for pair in new.values() if not pair[1].done]
    due.sort(key=lambda pair: pair[0].published_at or "", reverse=True)
    finished = len(due) <= most
    for entry, article in due[:most]:
        # Another feed, or another process, may have the same article.
        async with locked(state, f"article {article.page}"):
            if (article := await state.ask(news.recall, article)).done:
                continue
            items = await _read(task, url, entry, last_try=article.tries + 1 >= MOST_TRIES)
            for item in items:
                yield item
            done = any(isinstance(item, Article) for item in items)
            await state.ask(news.note, article._replace(tries=article.tries + 1, done=done))
            finished &= done
    if len(due) > most:
        reason = f"{len(due) - most} older articles wait for the next run (-a max_articles={most})"
        yield Skipped(url=url, reason=reason)
    # A 304 next time would hide the articles that are still to be read.
    validators = [
        (answers.validator(response, name) or "") if finished else ""
        for name in ("ETag", "Last-Modified")
    ]
    await state.ask(news.save_feed, news.Feed(url, site_of(url), *validators))


async def _ask(task: Task, url: str, known: news.Feed | None) -> Response:
    both = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
    conditions = {name: value for name, value in both.items() if value}

    async def carry_on(target: str) -> dict[str, str]:
        return conditions if site_of(target) == site_of(url) else {}

    return await task.fetch(url, FEEDS, headers={"Accept": _ACCEPT, **conditions}, steer=carry_on)


async def _entries(task: Task, response: Response) -> list[Entry]:
    if response.status == 200 and is_feed(response.body):
        type_ = answers.header(response, "Content-Type")
        return await asyncio.to_thread(feed_entries, response.body, response.url, type_)
    if response.status == 200 and not answers.is_html(response):
        raise Unread(f"it is neither RSS, Atom nor a page ({answers.type_name(response)})", 200)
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
        read = take_article(page, entry.url, response.status, Directives())
    except Unread as unread:
        skipped = Skipped(url=entry.url, reason=unread.reason, status=unread.status)
        if last_try or isinstance(unread, Closed | Excluded) or unread.status in answers.SHUT_OUT:
            article.reason = f"the article was not read: {unread.reason}"
            return [article, skipped]
        skipped.reason += "; the next run tries again"
        return [skipped]
    article.title, article.text = article.title or read.title, read.text
    article.published_at = article.published_at or in_utc(read.published_at)
    article.summary_text = article.summary_text or " ".join(description.split())
    return [article]


def _seen(feed: str, entry: Entry) -> news.Seen:
    id_ = entry.id and _digest(f"{feed} {entry.id}")
    return news.Seen(_digest(page_key(entry.url)), site_of(entry.url), entry.url, id_)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
