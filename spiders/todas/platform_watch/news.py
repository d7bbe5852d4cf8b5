"""What is new in a feed or on a page, given the notes from last time."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from kodybot.errors import Unread
from kodybot.items.base import Item
from kodybot.parsing.document import squeeze
from kodybot.parsing.feeds import Entry, plain_text
from kodybot.todas.watched import Notes
from spiders.todas.platform_watch.items import NewEntry, PageChange

MOST_REMEMBERED, MOST_CHARACTERS = 50_000, 2_000_000

T = TypeVar("T")


@dataclass
class Reading:
    news: Sequence[Item]
    notes: Notes


def unseen(entries: Iterable[tuple[str, T]], notes: Notes) -> tuple[list[T], Notes]:
    """The entries whose ids are new, and none the first time. One that comes back is not new."""
    by_mark = {
        hashlib.sha256(id_.encode(errors="replace")).hexdigest()[:16]: entry
        for id_, entry in entries
    }
    seen = dict.fromkeys(notes.get("seen", by_mark))
    new = [entry for mark, entry in by_mark.items() if mark not in seen]
    return new, {"seen": list(by_mark | seen)[: max(MOST_REMEMBERED, len(by_mark))]}


def feed_news(url: str, entries: list[Entry], notes: Notes) -> Reading:
    new, kept = unseen(((each.id or f"{each.url} {each.title}", each) for each in entries), notes)
    news = [
        NewEntry(
            url=url,
            title=entry.title,
            link=entry.url,
            published=entry.published_at,
            excerpt=plain_text(entry.summary or entry.content),
        )
        for entry in new
    ]
    return Reading(news, kept)


def page_news(url: str, title: str, text: Iterable[str], notes: Notes) -> Reading:
    """Lines are compared as a bag, so one that only moved is no change, and the time is linear."""
    now = [line for each in text if (line := squeeze(each.replace("\0", "")))]
    if not now:
        raise Unread("it shows no text", 200)
    if sum(map(len, now)) > MOST_CHARACTERS:
        raise Unread(f"it has over {MOST_CHARACTERS:,} characters of text to compare", 200)
    before, after = Counter[str](notes.get("lines", now)), Counter(now)
    added, removed = list((after - before).elements()), list((before - after).elements())
    change = PageChange(
        url=url,
        title=title,
        lines_added=len(added),
        lines_removed=len(removed),
        added=added,
        removed=removed,
    )
    return Reading([change] if added or removed else [], {"lines": now})
