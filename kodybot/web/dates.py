"""Dates as headers, meta tags and sitemaps write them."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def parse_date(text: str | None) -> datetime | None:
    """ISO 8601, RFC 822 or RFC 850, in UTC unless it says otherwise. Nothing is guessed."""
    if not (text := (text or "").strip()[:60].upper()):
        return None
    for parse, spelling in (
        (datetime.fromisoformat, text.removesuffix("UTC").removesuffix("GMT").rstrip()),
        (parsedate_to_datetime, text),
        (parsedate_to_datetime, f"{text} 00:00"),
    ):
        with suppress(ValueError, OverflowError):
            moment = parse(spelling)
            if 1000 < moment.year < 9999:
                return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
