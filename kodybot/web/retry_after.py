"""Retry-After, by RFC 9110 §10.2.3."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime


def seconds_to_wait(value: str, now: float, server_date: str = "") -> float | None:
    """None if the value is malformed. A date counts from the server's own clock, if it gave one."""
    value = value.strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), 1e9)
    if (until := _timestamp(value)) is None:
        return None
    return max(0.0, until - (_timestamp(server_date) or now))


def _timestamp(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
