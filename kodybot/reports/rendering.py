"""Fills in a report's template, in one language. Whatever is put in is escaped."""

from datetime import date, datetime, tzinfo
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal
from babel.units import format_unit
from jinja2 import Environment

from kodybot.config import Config
from kodybot.reports import labels
from kodybot.reports.logo import data_address
from kodybot.reports.templating import templates
from kodybot.utils.phrases import translate
from kodybot.utils.terminal import count, plain, sentence
from kodybot.utils.translation import ENGLISH, translations
from kodybot.web.urls import redact, resolve

DOMAIN = "reports"

_LONGEST_ADDRESS = 120
_SECONDS = {"minute": 60, "hour": 3600, "day": 86400}


def render(template: str, config: Config, language: str = ENGLISH, **values: Any) -> str:
    logo = config.agency_logo and data_address(config.agency_logo)
    page = _environment(language, config.time_zone).get_template(f"{template}.html")
    return page.render(values, language=language, agency=config.agency_name, logo=logo)


@cache
def _environment(language: str, zone: tzinfo | None) -> Environment:
    locale = Locale.parse("en_GB" if language == ENGLISH else language)
    words = translations(DOMAIN, language)

    def local(moment: float) -> datetime:
        return datetime.fromtimestamp(moment, zone).astimezone(zone)

    @cache
    def written(when: date, skeleton: str) -> str:
        return format_date(when, locale.datetime_skeletons[skeleton], locale).replace(" ", "\xa0")

    def day(moment: float | date, year: bool = True) -> str:
        when = moment if isinstance(moment, date) else local(moment).date()
        return written(when, "yMMMd" if year else "MMMd")

    def duration(seconds: float) -> str:
        # Two nights are seldom a whole day apart.
        unit = "day" if seconds >= 23 * 3600 else "hour" if seconds >= 3600 else "minute"
        return format_unit(
            max(round(seconds / _SECONDS[unit]), 1), f"duration-{unit}", locale=locale
        )

    environment = templates(
        "kodybot.reports",
        translations=words,
        # A page could otherwise turn the direction of the text around it.
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals.update(labels=labels)
    environment.filters.update(
        day=day,
        month=lambda when: written(when, "yMMMM"),
        minute=lambda moment: f"{day(moment)}, {local(moment):%H:%M %Z}",
        duration=duration,
        counted=count,
        number=lru_cache(4096)(lambda value: format_decimal(value, locale=locale)),
        sentence=sentence,
        # For our own words, and for those that a check or a request has stored.
        word=words.gettext,
        said=lambda text: translate(text, language),
        target=_target,
        short=lru_cache(4096)(_short),
    )
    return environment


def _target(url: str) -> str:
    """Empty for anything but a web address."""
    return redact(resolve(url, "") or "")


def _short(url: str) -> str:
    shown = unquote(redact(url)).partition("://")[2].removesuffix("/") or url
    return shown if len(shown) <= _LONGEST_ADDRESS else f"{shown[: _LONGEST_ADDRESS - 1]}…"
