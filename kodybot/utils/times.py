"""How times are written in items and messages."""

from datetime import UTC, date, datetime, time

from kodybot.errors import WrongCall
from kodybot.utils.terminal import count


def iso(moment: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec)


def age(seconds: float) -> str:
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (number := int(seconds // size)) >= 1:
            return count(number, unit)
    return "under a minute"


def minute(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"


def day_bounds(first: date | None, last: date | None) -> tuple[float | None, float | None]:
    """When the first day begins and the last one ends, in UTC."""
    if first and last and first > last:
        raise WrongCall("--since is after --until.")
    return (
        datetime.combine(first, time.min, UTC).timestamp() if first else None,
        datetime.combine(last, time.max, UTC).timestamp() if last else None,
    )
