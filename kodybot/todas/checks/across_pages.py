"""Checks that hold a page against the store's other pages, or against earlier nights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.todas.store_notes import digest
from kodybot.utils.phrases import phrase
from kodybot.web.urls import path_of

Field = Literal["title", "description"]

_MOST_NAMED = 5


@dataclass
class Twins:
    url: str
    field: Field
    text: str
    others: list[str]
    """Other pages that had the same text when they were last read."""

    def problems(self, field: Field, message: str) -> Iterator[Problem]:
        if field != self.field:
            raise CannotTell
        if self.others:
            text, paths = self.text[:150], _paths([self.url, *self.others])
            evidence = phrase(f"“{text}” ({paths})")
            cause = f"{field} {digest(self.text.casefold())}"
            yield Problem(message, evidence, cause=cause)


@dataclass
class Tag:
    url: str
    about: str
    """Its name."""
    lost_on: list[str]
    """Pages without it, of a kind that had it on the last healthy night."""


@check("warning", "Give each page a title of its own, under Search engine listing.")
def title_duplicate(twins: Twins) -> Iterator[Problem]:
    """Different pages have the same title."""
    return twins.problems("title", "Several pages have the same title.")


@check("info", "Give each page a description of its own, under Search engine listing.")
def description_duplicate(twins: Twins) -> Iterator[Problem]:
    """Different pages have the same meta description."""
    return twins.problems("description", "Several pages have the same description.")


@check("warning", "Put the tag back in the theme, or connect it under Settings > Customer events.")
def tag_vanished(tag: Tag) -> Iterator[Problem]:
    """An analytics or advertising tag is gone from pages that had it."""
    if tag.lost_on:
        name, paths = tag.about, _paths(tag.lost_on)
        yield Problem(
            f"The tag for {name} has vanished.",
            f"It was there on the last healthy night. Pages without it: {paths}",
        )


def _paths(urls: list[str]) -> str:
    named = [path_of(url)[:80] for url in urls[:_MOST_NAMED]]
    return ", ".join(named + ["…"] * (len(urls) > _MOST_NAMED))


DUPLICATES = (title_duplicate, description_duplicate)
