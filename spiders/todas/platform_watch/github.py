"""A repository's releases, through GitHub's API and within its rate limit."""

import re
from typing import Any

from scrapy.http import Response

from kodybot.config import secret, service_address
from kodybot.errors import Unread
from kodybot.policy import Policy
from kodybot.tasks.base import Task
from kodybot.todas import watched
from kodybot.utils.loose_json import objects, parse, text
from kodybot.utils.times import iso
from kodybot.web import responses
from kodybot.web.retry_after import seconds_to_wait
from kodybot.web.urls import origin_of, resolve
from kodybot.web.validators import Validators
from spiders.todas.platform_watch.items import NewRelease
from spiders.todas.platform_watch.news import Reading, unseen

MOST_PAGES = 10

_REPOSITORY = re.compile(
    r"https://(?:www\.)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git|/releases)?/?"
).fullmatch
_RELEASES = re.compile(r"([^?]+/repos/[\w.-]+/[\w.-]+)(?:/releases)?/?(?:\?.*)?").fullmatch
_NEXT = re.compile(r'<([^<>]+)>; *rel="?next\b').search
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2026-03-10"}
_MINUTE, _HOUR = 60, 3600


class GitHub:
    def __init__(self, task: Task, policy: Policy) -> None:
        self._task, self._policy = task, policy
        self.api = service_address("GITHUB_API_URL", "https://api.github.com")
        self._token = secret("GITHUB_TOKEN")

    def address_for(self, url: str) -> str:
        """The API's address for a repository's own. Any other stays as it is."""
        return f"{self.api}/repos/{found[1]}/releases" if (found := _REPOSITORY(url)) else url

    def covers(self, url: str) -> bool:
        return bool(_RELEASES(url)) and (url.startswith(self.api) or "/releases" in url)

    async def releases(self, url: str, notes: watched.Notes) -> Reading:
        """The newest come first, so it reads on only until it meets one that it knows."""
        found = _RELEASES(url)
        assert found
        first = await self._get(f"{found[1]}/releases?per_page=100", notes.get("etag"))
        if first.status == 304:
            return Reading([], notes)
        response, news, known = first, [], notes
        for number in range(1, MOST_PAGES + 1):
            if not isinstance(listed := parse(response.body), list):
                raise Unread("the answer is not a list of releases", response.status)
            page = [release for release in objects(listed) if not release.get("draft")]
            ids = (text(release.get("id")) or text(release.get("tag_name")) for release in page)
            new, known = unseen(zip(ids, page, strict=True), known)
            news += new
            link = _NEXT(responses.header(response, "Link"))
            following = resolve(link[1], response.url) if link else None
            # The first time it reads them all, or an old one could pass for new later.
            if not following or number == MOST_PAGES or ("seen" in notes and len(new) < len(page)):
                break
            if origin_of(following) != origin_of(response.url):
                raise Unread("the next page of releases is on another host", response.status)
            response = await self._get(following)
        reported = [_release(url, each) for each in news if "seen" in notes]
        return Reading(reported, known | {"etag": Validators.of(first).etag})

    async def _get(self, url: str, etag: str | None = None) -> Response:
        runtime = self._task.runtime
        limit = watched.Key(self._task.name, f"{origin_of(url)}/", "rate limit")
        until = (await runtime.state.run(watched.load, limit)).get("until", 0)
        if until > runtime.now():
            raise _used_up(until)
        headers = _HEADERS | Validators(etag).headers
        if self._token and origin_of(url) == origin_of(self.api):
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            response = await self._task.fetch(url, self._policy, headers=headers)
        except Unread as unread:
            if unread.status == 429:
                # It asked for longer than we wait, and no limit of GitHub's outlasts an hour.
                await runtime.state.run(watched.save, (limit, {"until": runtime.now() + _HOUR}))
            raise
        if until := _limited_until(response, runtime.now()):
            await runtime.state.run(watched.save, (limit, {"until": until}))
        if (status := response.status) == 200 or (status == 304 and etag):
            return response
        if until:
            raise _used_up(until, status)
        if status == 401 and "Authorization" in headers:
            raise Unread("GitHub did not accept GITHUB_TOKEN (401)", status)
        raise responses.unread(response)


def _limited_until(response: Response, now: float) -> float | None:
    refused = response.status in (403, 429)
    if refused and (wait := seconds_to_wait(responses.header(response, "Retry-After"), now)):
        return now + min(wait, 24 * _HOUR)
    reset = responses.header(response, "X-RateLimit-Reset").strip()
    if responses.header(response, "X-RateLimit-Remaining").strip() == "0":
        return min(float(reset), now + 24 * _HOUR) if reset.isdecimal() else now + _MINUTE
    return now + _MINUTE if refused else None


def _used_up(until: float, status: int | None = None) -> Unread:
    return Unread(f"GitHub's rate limit holds us back until {iso(until)}", status)


def _release(url: str, release: dict[str, Any]) -> NewRelease:
    tag = text(release.get("tag_name"))
    return NewRelease(
        url=url,
        tag=tag,
        title=text(release.get("name")) or tag,
        link=resolve(text(release.get("html_url"), 2048) or None, url),
        published=text(release.get("published_at"), 40) or None,
        excerpt=text(release.get("body"), 500),
        prerelease=release.get("prerelease") is True,
    )
