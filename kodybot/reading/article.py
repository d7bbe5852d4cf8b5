"""What codai's index keeps of a page."""

from contextlib import suppress
from datetime import datetime

from kodybot.items.codai import IndexedPage
from kodybot.reading.document import Document
from kodybot.reading.text import take_readable_text
from kodybot.search.terms import language_of


def take_article(page: Document, url: str, status: int) -> IndexedPage:
    """This uses the page up, so call it last."""
    title, published_at, declared = page.title, _published(page), page.language
    text = take_readable_text(page)
    return IndexedPage(
        url=url,
        final_url=page.url,
        status=status,
        title=title,
        text=text,
        language=language_of(text, declared),
        published_at=published_at,
    )


def _published(page: Document) -> str | None:
    stated = page.meta_value("article:published_time", "date", "dc.date", "dcterms.date")
    with suppress(ValueError):
        return datetime.fromisoformat((stated or "").strip()).isoformat(timespec="seconds")
    return None
