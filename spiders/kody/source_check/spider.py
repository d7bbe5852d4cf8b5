from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from kodybot.errors import AlreadyAsked, NotSent, Unread
from kodybot.items.base import Item, Skipped
from kodybot.items.limits import within_limits
from kodybot.kody.link_check import LINK_CHECK, probe
from kodybot.policy import KODY, Busy, Redirects
from kodybot.services import model
from kodybot.storage.locks import locked
from kodybot.tasks.base import Task
from kodybot.utils.times import iso
from kodybot.web.canonical import page_key
from kodybot.web.urls import origin_of, redact, site_of
from spiders.kody.source_check import storage
from spiders.kody.source_check.items import PageRead, Source
from spiders.kody.source_check.ways_in import (
    LONGEST_QUOTE,
    SourcePage,
    business_links,
    site_type,
    way_in,
)

SOURCE_CHECK = KODY.but(
    word="kildetjek", redirects=Redirects.SAME_SITE, when_busy=Busy.LEAVE_SITE, keeps=(Source,)
)
SOURCE_PAGES = SOURCE_CHECK.but(max_pages_per_site=5)
MONTH = 31 * 86400
BUSINESS_PAGES = 3

_MOST_TRIED = 20
_NONE = "none found"
_HOW = {
    "create a profile": "Create or claim the business's profile on the site.",
    "become a member or partner": "Apply to become a member or a partner.",
    "contact the editors": "Send the editors a story or a press release.",
    "advertise": "Ask about advertising, which costs money.",
    _NONE: "The pages that were read show no way in for a business.",
}
_INSTRUCTIONS = (
    "An AI answer cited this website. From its pages, say what kind of site it is and how a small "
    "business can get listed or mentioned on it. Go only by what the pages say."
)


class Judgement(BaseModel):
    site_type: Literal[
        "directory", "review site", "comparison site", "marketplace", "news or magazine", "blog",
        "forum", "association", "public body", "a business's own site", "other",
    ]  # fmt: skip
    way_in: Literal[
        "create a profile", "become a member or partner", "contact the editors", "advertise",
        "none found",
    ]  # fmt: skip
    how: str = Field(description="One short sentence of your own: what the business should do.")
    quote: str = Field(description="The one short sentence on a page that shows it, or nothing.")


class SourceCheck(Task):
    """Finds what kind of site an AI answer cited, and how a business gets on it."""

    name = "kody_source_check"
    policy = SOURCE_CHECK
    borrows = (LINK_CHECK, SOURCE_PAGES)

    async def visit(self, url: str) -> AsyncIterator[Item]:
        state, site = self.runtime.state, site_of(url)
        async with locked(state, f"source {site}"):
            last = await state.run(storage.last, site)
            if last and (age := self.runtime.now() - last.at) < MONTH:
                yield _stored(url, last, age)
                return
            first = list(dict.fromkeys((f"{origin_of(url)}/", url)))
            for each in first:
                await _must_answer(self, each, f"the {'cited' if each == url else 'front'} page")
            # The lock runs out if this process stands still.
            if not await state.run(storage.begin, last or storage.Reading(site)):
                raise AlreadyAsked("another run has just read it")
            pages, failures, was_seen = await _read(self, first)
            if not pages:
                if not was_seen:
                    await state.run(storage.forget, site)
                raise next(iter(failures.values()))
            source = within_limits(await _judge(url, pages, self.runtime.now()))
            await state.run(storage.save, storage.Reading(site, source))
        yield source
        for failed, unread in failures.items():
            yield Skipped.of(failed, unread)


def _stored(cited: str, last: storage.Reading, age: float) -> Source:
    if not last.source:
        raise Unread(
            f"the site was asked on {iso(last.at)[:10]} and gave no answer to keep, "
            "and it is read once a month at most"
        )
    return replace(last.source, url=cited, stored=True, age_seconds=int(age))


async def _must_answer(task: Task, url: str, name: str) -> None:
    try:
        answer = await probe(task, url)
        # A stored answer may be days old, and the month should not go on a site that is closed now.
        await task.check_allowed(url, SOURCE_PAGES)
    except Unread as unread:
        raise Unread(f"{name} could not be asked: {unread.reason}") from None
    if answer.location and site_of(answer.location) != site_of(url):
        raise Unread(f"{name} redirects to another site: {redact(answer.location)}", answer.status)
    if answer.verdict not in ("alive", "redirected"):
        raise Unread(
            f"the link check of {name} says {answer.verdict}: {answer.reason}", answer.status
        )


async def _read(task: Task, first: list[str]) -> tuple[list[SourcePage], dict[str, Unread], bool]:
    """The pages, the failures, and whether the site saw any request."""
    pages: dict[str, SourcePage] = {}
    asked: set[str] = set()
    failures: dict[str, Unread] = {}

    redirects: list[str] = []

    async def note_redirect(target: str) -> Mapping[str, str]:
        redirects.append(target)
        return {}

    async def read(url: str) -> bool:
        """Whether it cost a request."""
        if (key := page_key(url)) in asked or key in pages:
            return False
        asked.add(key)
        try:
            response = await task.fetch(url, SOURCE_PAGES, on_redirect=note_redirect)
            page = SourcePage.of(task.page_in(response))
            pages.setdefault(page_key(page.url), page)
        except Unread as unread:
            failures[url] = unread.with_traceback(None)
        return True

    async def read_one_for_businesses() -> None:
        for url in business_links(pages.values())[:_MOST_TRIED]:
            try:
                await task.check_allowed(url, SOURCE_PAGES)
            except NotSent as refused:
                failures.setdefault(url, refused.with_traceback(None))
            else:
                if await read(url):
                    return

    for url in first:
        await read(url)
    # One at a time, as "For businesses" often only links on to the page that says how.
    for _ in range(BUSINESS_PAGES):
        await read_one_for_businesses()
    was_seen = bool(pages or redirects) or not all(each.unseen for each in failures.values())
    return list(pages.values()), failures, was_seen


async def _judge(cited: str, pages: list[SourcePage], now: float) -> Source:
    source = _by_rules(cited, pages, now)
    shown = [{"url": page.url, "title": page.title, "text": page.text} for page in pages]
    try:
        said = await model.ask(_INSTRUCTIONS, {"pages": shown}, Judgement)
    except model.NoModel as error:
        return replace(source, reason=f"judged by plain rules, as {error.reason}")
    quotes = ((model.quoted(said.quote[:LONGEST_QUOTE], p.text), p.url) for p in reversed(pages))
    quote, url = next((each for each in quotes if each[0]), (None, None))
    dropped = said.quote.strip() and not quote
    return replace(
        source,
        site_type=said.site_type,
        way_in=said.way_in,
        how=said.how.strip() or _HOW[said.way_in],
        quote=quote,
        quote_url=url,
        judged_by="model",
        reason="the model's quote is not on the pages, so it is left out" if dropped else None,
    )


def _by_rules(cited: str, pages: list[SourcePage], now: float) -> Source:
    # The pages for businesses were read last, and say it best.
    found = way_in(pages[::-1])
    way = found.way if found else _NONE
    return Source(
        url=cited,
        site_type=site_type(pages),
        way_in=way,
        how=_HOW[way],
        quote=found.sentence if found else None,
        quote_url=found.url if found else None,
        pages=[PageRead(page.url, page.title) for page in pages],
        judged_by="rules",
        checked_at=iso(now),
    )
