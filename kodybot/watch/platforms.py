"""Reads one source of the platform watch, whichever kind it is."""

from importlib.resources import files

from scrapy.http import Response, TextResponse

from kodybot.errors import Unread
from kodybot.inputs import arguments
from kodybot.inputs.environment import service_address
from kodybot.inputs.table import read_table
from kodybot.policy import ANY_TYPE, TODAS
from kodybot.reading.main_part import content_of
from kodybot.reading.news import feed_entries, is_feed
from kodybot.reading.text import lines
from kodybot.storage.watched import Notes
from kodybot.tasks.base import Task
from kodybot.watch.github import GitHub
from kodybot.watch.incidents import period_of
from kodybot.watch.news import Reading, feed_news, page_news
from kodybot.web import answers
from kodybot.web.addresses import path_of

WATCH = TODAS.but(word="Plattformsvakt", reads=ANY_TYPE)
GITHUB = WATCH.but(extra_headers=("Authorization", "X-GitHub-Api-Version"))

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class PlatformTask(Task):
    borrows = (GITHUB,)

    class Arguments(arguments.Arguments):
        alert: str | None = None

    def prepare(self) -> None:
        self.github = GitHub(self, GITHUB)
        alert = self.args.alert
        self.alert = None if alert is None else period_of(alert, self.runtime.now())
        named = self.queued()
        self.total -= len(named)
        for queue in self.queues.values():
            queue.clear()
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
        asked = {ask: notes[name] for name, ask in _VALIDATORS.items() if notes.get(name)}
        response = await self.fetch(url, headers=asked)
        if response.status == 304 and asked:
            return Reading([], notes)
        reading = self._news(url, whole(response), notes)
        reading.notes |= {name: answers.header(response, name)[:200] for name in _VALIDATORS}
        return reading

    def _news(self, url: str, response: TextResponse, notes: Notes) -> Reading:
        if is_feed(response.body):
            type_ = answers.header(response, "Content-Type")
            return feed_news(url, feed_entries(response.body, response.url, type_), notes)
        if "seen" in notes:
            raise Unread("it was a feed, and is now something else", response.status)
        if answers.is_html(response):
            page = self.page_in(response)
            return page_news(url, page.title, lines(content_of(page)), notes)
        if b"\0" in response.body:
            raise Unread(f"it is not a feed, a page or text ({answers.type_name(response)})", 200)
        return page_news(url, path_of(url).rpartition("/")[2], response.text.splitlines(), notes)


def whole(response: Response) -> TextResponse:
    """Raises `Unread` unless the answer holds what was asked for."""
    if (status := response.status) != 200 or answers.is_challenge(response):
        raise Unread(answers.trouble(response), status)
    assert isinstance(response, TextResponse)
    return response


def _incidents_at(url: str) -> str:
    return f"{url}incidents.json" if url.endswith("/") else url
