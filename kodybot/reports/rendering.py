"""Fills in a report's template. Whatever is put in is escaped."""

from datetime import date, datetime, tzinfo
from typing import Any
from urllib.parse import unquote

from kodybot.reports.templating import templates
from kodybot.utils.terminal import count, plain, sentence
from kodybot.web.urls import redact, resolve

_LONGEST_ADDRESS = 120


def render(template: str, zone: tzinfo | None, **values: Any) -> str:
    def local(moment: float) -> datetime:
        return datetime.fromtimestamp(moment, zone).astimezone(zone)

    def day(moment: float | date, year: bool = True) -> str:
        when = moment if isinstance(moment, date) else local(moment)
        return f"{when.day}\xa0{when:%b}" + f"\xa0{when.year}" * year

    environment = templates(
        "kodybot.reports",
        # A page could otherwise turn the direction of the text around it.
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.filters.update(
        day=day,
        minute=lambda moment: f"{day(moment)}, {local(moment):%H:%M %Z}",
        counted=count,
        number="{:,}".format,
        sentence=sentence,
        target=_target,
        short=_short,
    )
    return environment.get_template(f"{template}.html").render(values)


def _target(url: str) -> str:
    """Empty for anything but a web address."""
    return redact(resolve(url, "") or "")


def _short(url: str) -> str:
    shown = unquote(redact(url)).partition("://")[2].removesuffix("/") or url
    return shown if len(shown) <= _LONGEST_ADDRESS else f"{shown[: _LONGEST_ADDRESS - 1]}…"
