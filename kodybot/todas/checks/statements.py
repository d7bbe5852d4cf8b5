"""Checks of what is said about a store: by its own pages, and by AI services."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from kodybot.parsing.shop_page import role_of
from kodybot.tasks.checks import Problem, check
from kodybot.todas.terms import DELIVERY_TIME, SHIPPING_COST, Claim
from kodybot.web.urls import path_of

MOST_FIGURES = 100

Pair = tuple[Claim, Claim]


@dataclass
class Terms:
    """What the pages that were read say on one topic."""

    url: str
    about: str
    topic: str
    conflict: Pair | None


@dataclass
class ServiceClaim:
    """What one service says on one topic."""

    url: str
    about: str
    service: str
    conflict: Pair | None
    """Its claim, and the store's."""


@dataclass
class Changes:
    url: str
    changes: list[str]


def first_conflict(claims: list[Claim]) -> Pair | None:
    """Two figures that cannot both hold.

    A page that lists several prices or times is offering a choice, which another page may
    repeat any part of, and two products may ship differently. Periods and limits are no choices.
    """
    pages: dict[tuple[object, ...], set[str]] = {}
    distinct = []
    for claim in sorted(claims, key=lambda claim: role_of(claim.url) != "policy"):
        if claim.figure not in pages:
            distinct.append(claim)
        pages.setdefault(claim.figure, set()).add(claim.url)
    for first, second in combinations(distinct[:MOST_FIGURES], 2):
        if first.is_comparable(second) and not first.agrees(second):
            is_choice = first.topic in (SHIPPING_COST, DELIVERY_TIME) and (
                pages[first.figure] & pages[second.figure]
                or role_of(first.url) == role_of(second.url) == "product"
            )
            if not is_choice and first.sentence != second.sentence:
                return first, second
    return None


def stand_of(claim: Claim, own: list[Claim]) -> tuple[str, Claim | None]:
    """Whether the store's own words make a claim right, wrong or unconfirmed, and which words."""
    comparable = [each for each in own if each.is_comparable(claim)]
    if backing := next((each for each in comparable if each.agrees(claim)), None):
        return "right", backing
    return ("wrong", comparable[0]) if comparable else ("unconfirmed", None)


@check("warning", "Decide which one holds, and correct the other.")
def contradiction(terms: Terms) -> Iterator[Problem]:
    """Two sentences give different return periods, shipping costs, limits or delivery times."""
    if terms.conflict:
        quotes = (f"“{claim.sentence}” ({path_of(claim.url)[:80]})" for claim in terms.conflict)
        yield Problem(f"The store contradicts itself on its {terms.topic}.", " but ".join(quotes))


@check("warning", "State the terms plainly on the policy page, and correct the cited sources.")
def ai_answer_wrong(claim: ServiceClaim) -> Iterator[Problem]:
    """An AI service or Google states other terms than the store does."""
    if claim.conflict:
        said, own = claim.conflict
        yield Problem(
            f"{claim.service} gives the {said.topic} as {said.value}, not {own.value}.",
            f"“{said.sentence}” but the store says “{own.sentence}” ({path_of(own.url)[:80]})",
        )


@check("info", "If this was not planned, restore it under Online Store > Preferences.")
def presentation_changed(changes: Changes) -> Iterator[Problem]:
    """The home page presents the store differently than at the last visit."""
    for change in changes.changes:
        field = change.partition(":")[0]
        yield Problem(f"The home page's {field} has changed.", change, change)
