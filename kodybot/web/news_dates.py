"""Dates as feeds really write them. A date that is not whole is no date."""

import re
from datetime import UTC

from kodybot.web.dates import parse_date

_ZONES = {
    "cet": "+0100", "cest": "+0200", "mez": "+0100", "mesz": "+0200", "met": "+0100",
    "wet": "+0000", "west": "+0100", "bst": "+0100", "eet": "+0200", "eest": "+0300",
    "msk": "+0300", "jst": "+0900", "aest": "+1000", "aedt": "+1100", "z": "+0000", "ut": "+0000",
    "utc": "+0000", "gmt": "+0000", "est": "-0500", "edt": "-0400", "cst": "-0600", "cdt": "-0500",
    "mst": "-0700", "mdt": "-0600", "pst": "-0800", "pdt": "-0700", "": "+0000",
}  # fmt: skip
_MONTHS = "jan feb mar|mär|mrz apr may|maj|mai jun jul aug sep oct|okt nov dec|des|dez".split()
_MONTH = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split("|")}
_WEEKDAY = r"(?:[^\W\d]+\.?,? )?(?:den |d\. )?"
_TIME = (
    r"(?:(?:t|,? (?:kl\.? |at |- )?)(?P<hour>\d\d?)[:.](?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"(?: ?(?P<half>[ap])m)? ?(?P<zone>[a-z]*)(?P<offset>[+-]\d\d?(?::?\d\d)?)?(?: \(.*\))?)?"
)
_YEAR_LAST = re.compile(r"^(\w{3} \w{3} \d\d?) (\d\d:.*) (\d{4})$")
# "3/4/2026" is left out, as it means two different days.
_FORMS = [
    re.compile(f"{_WEEKDAY}{form}{_TIME}").fullmatch
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.?[ -](?P<month>[^\W\d]{3,9})\.?[ -](?P<year>\d{4}|\d\d(?= ))",
        r"(?P<month>[^\W\d]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    )
]


def in_utc(stated: str | None) -> str | None:
    """ISO 8601. A time without a zone counts as UTC, and an unknown zone gives no date."""
    text = " ".join((stated or "")[:100].lower().split())
    text = _YEAR_LAST.sub(r"\1 \3 \2", text)
    if not (found := next(filter(None, (form(text) for form in _FORMS)), None)):
        return None
    part = found.groupdict("")
    month = part["month"] if part["month"].isdigit() else _MONTH.get(part["month"][:3])
    if not month or not (offset := _offset(part["offset"]) or _ZONES.get(part["zone"])):
        return None
    hour = int(part["hour"] or 0)
    hour = hour % 12 + 12 * (part["half"] == "p") if part["half"] else hour
    year = part["year"] if part["year"][2:] else f"{19 + (part['year'] < '70')}{part['year']}"
    day = f"{year}-{month:0>2}-{part['day']:0>2}"
    moment = parse_date(f"{day}T{hour:02}:{part['minute']:0>2}:{part['second']:0>2}{offset}")
    return moment.astimezone(UTC).isoformat() if moment else None


def _offset(written: str) -> str:
    digits = written[1:].replace(":", "")
    return written and written[0] + (f"{digits:0>2}00" if len(digits) < 3 else f"{digits:0>4}")
