"""Checks of the platform watch's sources, and of the themes that stores use."""

from collections.abc import Iterator
from dataclasses import dataclass

from kodybot.tasks.checks import CannotTell, Problem, check

FAILURES_TOLERATED = 2


@dataclass
class SourceHealth:
    url: str
    failures: int
    """In a row."""
    reason: str = ""


@dataclass
class ThemeInUse:
    url: str
    name: str
    version: str
    latest: str
    behind: bool | None


@check("warning", "Open the address in a browser, and correct it or take it off the list.")
def source_failing(source: SourceHealth) -> Iterator[Problem]:
    """A source of the platform watch has gone unread three times in a row."""
    if source.failures > FAILURES_TOLERATED:
        message = f"The source has not been read in {source.failures} runs, so news may be missed."
        yield Problem(message, f"Last time, {source.reason}.")
    elif source.failures:
        raise CannotTell


@check("info", "Add the new version under Online Store > Themes, and try it before publishing.")
def theme_behind(theme: ThemeInUse) -> Iterator[Problem]:
    """The theme store has a later version of the store's theme."""
    if theme.behind is None:
        raise CannotTell
    if theme.behind:
        evidence = f"The store has {theme.version}, and the theme store {theme.latest}."
        yield Problem(f"{theme.name} {theme.latest} is out.", evidence, theme.latest)
