from collections.abc import AsyncIterator
from importlib.resources import files

from scrapy.http import Response, TextResponse

from kodybot.config import service_address
from kodybot.errors import OwnFailure, Stalled, Unread
from kodybot.items.base import Item, Skipped
from kodybot.items.findings import Finding
from kodybot.parsing.feeds import feed_entries
from kodybot.parsing.main_part import content_of
from kodybot.parsing.text import lines
from kodybot.policy import ANY_TYPE, TODAS
from kodybot.policy.schedule import Schedule
from kodybot.storage.blocks import Blocked
from kodybot.storage.locks import locked
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.tasks.checks import Report
from kodybot.tasks.clients import settle
from kodybot.tasks.table import read_table
from kodybot.todas import watched
from kodybot.todas.checks.platforms import SourceHealth, source_failing
from kodybot.todas.watched import Notes
from kodybot.web import responses
from kodybot.web.urls import path_of
from kodybot.web.validators import Validators
from spiders.todas.platform_watch.github import GitHub
from spiders.todas.platform_watch.incidents import check_alert, period_of
from spiders.todas.platform_watch.items import (
    AlertCheck,
    NewEntry,
    NewRelease,
    PageChange,
    WatchedSource,
)
from spiders.todas.platform_watch.news import Reading, feed_news, page_news

WATCH = TODAS.but(word="Plattformsvakt", reads=ANY_TYPE)
GITHUB = WATCH.but(extra_headers=("Authorization", "X-GitHub-Api-Version"))


class PlatformWatch(Task):
    """Reports the platforms' new feed entries, changed documentation and releases."""

    name = "todas_platform_watch"
    policy = WATCH.but(keeps=(WatchedSource, NewEntry, NewRelease, PageChange, AlertCheck, Finding))
    schedule = Schedule(hours=(6,), minute=40)
    borrows = (GITHUB,)

    class Arguments(arguments.Arguments):
        alert: str | None = None

    args: Arguments

    async def visit(self, url: str) -> AsyncIterator[Item]:
        if self.alert:
            yield check_alert(url, whole(await self.fetch(url)).body, self.alert)
            return
        # Two runs at once would both find the same news.
        async with locked(self.runtime.state, f"{self.name} {url}"):
            health = await self.follow(url)
        report = Report((source_failing,))
        report.examine(health)
        await settle(self, url, report)

    async def follow(self, url: str) -> SourceHealth:
        key = watched.Key(self.name, url)
        before = await self.runtime.state.run(watched.load, key)
        notes, health = before.get("read", {}), SourceHealth(url, 0)
        try:
            reading = await self.read(url, notes)
        except (Blocked, OwnFailure, Stalled):
            raise
        except Unread as unread:
            health = SourceHealth(url, before.get("failures", 0) + 1, unread.reason)
            items: list[Item] = [Skipped.of(url, unread)]
        else:
            outcome = "changed" if reading.news else "unchanged" if notes else "baseline"
            items, notes = [*reading.news, WatchedSource(url=url, outcome=outcome)], reading.notes
        await self.keep_with(watched.save, (key, dict(read=notes, failures=health.failures)), items)
        return health

    def prepare(self) -> None:
        self.github = GitHub(self, GITHUB)
        alert = self.args.alert
        self.alert = None if alert is None else period_of(alert, self.runtime.now())
        named = self.take_queued()
        if self.alert:
            self.is_scheduled_job = False
            status = service_address("GOOGLE_STATUS_URL", "https://status.search.google.com")
            urls = [_incidents_at(url) for url in named or [arguments.address(status)]]
        else:
            shipped = files(__package__).joinpath("sources.txt").read_text("utf-8")
            urls = named or read_table(shipped, "sources.txt").addresses
        self.enqueue(dict.fromkeys(map(self.github.address_for, urls)))
        super().prepare()

    async def read(self, url: str, notes: Notes) -> Reading:
        if self.github.covers(url):
            return await self.github.releases(url, notes)
        asked = Validators(notes.get("ETag"), notes.get("Last-Modified")).headers
        response = await self.fetch(url, headers=asked)
        if response.status == 304 and asked:
            return Reading([], notes)
        reading = self._news(url, whole(response), notes)
        reading.notes["ETag"], reading.notes["Last-Modified"] = Validators.of(response)
        return reading

    def _news(self, url: str, response: TextResponse, notes: Notes) -> Reading:
        type_ = responses.header(response, "Content-Type")
        if (entries := feed_entries(response.body, response.url, type_)) is not None:
            return feed_news(url, entries, notes)
        if "seen" in notes:
            raise Unread("it was a feed, and is now something else", response.status)
        if responses.is_html(response):
            page = self.page_in(response)
            return page_news(url, page.title, lines(content_of(page)), notes)
        if b"\0" in response.body:
            raise Unread(f"it is not a feed, a page or text ({responses.type_name(response)})", 200)
        return page_news(url, path_of(url).rpartition("/")[2], response.text.splitlines(), notes)


def whole(response: Response) -> TextResponse:
    """Raises `Unread` unless the answer holds what was asked for."""
    if response.status != 200 or responses.is_challenge(response):
        raise responses.unread(response)
    assert isinstance(response, TextResponse)
    return response


def _incidents_at(url: str) -> str:
    return f"{url}incidents.json" if url.endswith("/") else url
