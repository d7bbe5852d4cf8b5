"""Whether Google's status page lists an incident at the time of an alert."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from kodybot.errors import Unread, WrongCall
from kodybot.utils.loose_json import objects, parse, text
from kodybot.web.dates import parse_date
from kodybot.web.urls import resolve
from spiders.todas.platform_watch.items import AlertCheck, Incident

# The page lists only about ten incidents, so a list of this length may have lost older ones.
_MAYBE_CUT = 5
_ZONE = ZoneInfo("Europe/Stockholm")


class Period(NamedTuple):
    start: datetime
    end: datetime
    written: str


def period_of(typed: str, now: float) -> Period:
    """A whole day or one moment, in Swedish time unless it names a zone."""
    try:
        start = end = datetime.fromisoformat(typed := typed.strip())
        if len(typed) <= 10:
            end = datetime.combine(date.fromisoformat(typed), time.max)
        start, end = (each.replace(tzinfo=each.tzinfo or _ZONE) for each in (start, end))
        is_ahead = start - timedelta(days=1) > datetime.fromtimestamp(now, _ZONE)
    except (ValueError, OverflowError):
        raise WrongCall("-a alert= is a date or a time: 2026-12-03 or 2026-12-03T14:30.") from None
    if is_ahead:
        raise WrongCall(f"-a alert={typed} is in the future.")
    return Period(start, end, typed)


def check_alert(url: str, body: bytes, period: Period) -> AlertCheck:
    if not isinstance(listed := parse(body), list):
        raise Unread("the answer is not a list of incidents", 200)
    incidents, begins = [], []
    for each in objects(listed):
        begin, end = (parse_date(text(each.get(name))) for name in ("begin", "end"))
        if not begin or (each.get("end") and not end):
            continue
        begins.append(begin)
        if begin <= period.end and (not end or end >= period.start):
            incidents.append(
                Incident(
                    title=text(each.get("external_desc")),
                    service=text(each.get("service_name")),
                    impact=text(each.get("status_impact")),
                    begin=begin.isoformat(),
                    end=end.isoformat() if end else None,
                    link=resolve(text(each.get("uri")) or None, url),
                )
            )
    doubt = None
    if not incidents and len(begins) < len(listed):
        doubt = "some of the listed incidents have no readable dates"
    elif not incidents and len(begins) >= _MAYBE_CUT and period.start < min(begins):
        doubt = f"the status page goes back only to {min(begins).date()}"
    return AlertCheck(
        url=url,
        date=period.written,
        incident=None if doubt else bool(incidents),
        incidents=incidents,
        reason=doubt,
    )
