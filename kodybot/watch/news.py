"""What is new in a feed or on a page, given the notes from last time."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from kodybot.errors import Unread
from kodybot.items.base import Item
from kodybot.items.watch import NewEntry, PageChange
from kodybot.reading.document import Document, squeeze
from kodybot.reading.text import lines, visible_copy
from kodybot.storage.watched import Notes
from kodybot.web.addresses import resolve
from kodybot.web.dates import parse_date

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


def feed_news(url: str, body: bytes, final_url: str, notes: Notes) -> Reading:
    import feedparser

    feed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if feed.bozo and not feed.entries:
        raise Unread("the feed is not well-formed", 200)
    ids = (e.get("id") or f"{e.get('link')} {e.get('title')}" for e in feed.entries)
    new, kept = unseen(zip(ids, feed.entries, strict=True), notes)
    news = []
    for entry in new:
        date = parse_date(dict.get(entry, "published") or dict.get(entry, "updated"))
        summary = Document(entry.get("summary", "")[:5000], url)
        news.append(
            NewEntry(
                url=url,
                title=squeeze(entry.get("title", "")),
                link=resolve(entry.get("link"), final_url),
                published=date.isoformat() if date else None,
                excerpt=" ".join(lines(visible_copy(summary))),
            )
        )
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
