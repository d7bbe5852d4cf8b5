"""Checks of what is said about a store: by its own pages, and by AI services."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from kodybot.tasks.checks import Problem, check
from kodybot.todas.terms import Claim
from kodybot.todas.terms.topics import (
    DELIVERY_TIME,
    DISPATCH_TIME,
    RETURN_FEE,
    RETURN_PERIOD,
    SHIPPING_COST,
)
from kodybot.web.urls import path_of

MOST_FIGURES = 200

_VARIES = (SHIPPING_COST, DELIVERY_TIME, DISPATCH_TIME, RETURN_FEE)
_BY_THE_THEME = 3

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


def conflicts(claims: list[Claim]) -> Iterator[Pair]:
    """Pairs of figures that cannot both hold, the policies' first.

    A page that lists several prices or times is offering a choice, which another page may
    repeat any part of. Periods and limits are no choices.
    """
    pages = defaultdict[str, set[str]](set)
    for claim in claims:
        pages[claim.sentence].add(claim.url)
    listed = defaultdict[tuple[object, ...], set[str]](set)
    distinct: dict[tuple[object, ...], Claim] = {}
    for claim in sorted(_of_the_store(claims), key=lambda claim: claim.role != "policy"):
        distinct.setdefault(claim.figure, claim)
        # What the theme shows on every page is in no page's own list.
        if len(pages[claim.sentence]) < _BY_THE_THEME:
            listed[claim.figure].add(claim.url)
    for first, second in combinations([*distinct.values()][:MOST_FIGURES], 2):
        is_alike = first.is_comparable(second) and first.other_words == second.other_words
        if not is_alike or first.agrees(second) or first.sentence == second.sentence:
            continue
        if first.topic not in _VARIES or listed[first.figure].isdisjoint(listed[second.figure]):
            yield first, second


def one_per_topic(pairs: Iterable[Pair]) -> dict[str, Pair]:
    """Two sentences that differ on both a fee and its limit are one contradiction."""
    found: dict[str, Pair] = {}
    for pair in pairs:
        if all(quoted(pair) != quoted(other) for other in found.values()):
            found.setdefault(pair[0].topic, pair)
    return found


def quoted(pair: Pair) -> frozenset[str]:
    return frozenset(claim.sentence for claim in pair)


def _of_the_store(claims: list[Claim]) -> Iterator[Claim]:
    """A product may ship in its own way, unless several products and no others say so."""
    on_products = [each for each in claims if each.role == "product" and each.topic in _VARIES]
    products = Counter(figure for figure, _ in {(each.figure, each.url) for each in on_products})
    in_all = len({each.url for each in claims if each.role == "product"})
    for claim in claims:
        is_own = claim.role == "product" and claim.topic in _VARIES
        if not is_own or products[claim.figure] == in_all > 1:
            yield claim


def stand_of(claim: Claim, own: list[Claim]) -> tuple[str, Claim | None]:
    """Whether the store's own words make a claim right, wrong or unconfirmed, and which words.

    An answer is chatty, so only the store's own words are held to be conditions.
    """
    alike = [each for each in own if each.is_comparable(claim)]
    comparable = [each for each in alike if each.other_words <= claim.other_words]
    is_on_returns = claim.topic == RETURN_PERIOD and not claim.conditions
    if claim.is_statutory or (is_on_returns and not comparable):
        # A store with no offer of its own gives what the law does.
        comparable = [each for each in own if each.is_statutory and not each.other_words]
    if backing := next((each for each in comparable if each.agrees(claim)), None):
        return "right", backing
    if comparable and not any(each.agrees(claim) for each in alike):
        return "wrong", comparable[0]
    return "unconfirmed", None


@check("warning", "Decide which one holds, and correct the other.")
def contradiction(terms: Terms) -> Iterator[Problem]:
    """Two sentences give different figures for the same right, fee or time."""
    if terms.conflict:
        one, other = (claim.sentence for claim in terms.conflict)
        name, other_name = (path_of(claim.url)[:80] for claim in terms.conflict)
        yield Problem(
            f"The store contradicts itself on its {terms.topic}.",
            f"“{one}” ({name}) but “{other}” ({other_name})",
        )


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
