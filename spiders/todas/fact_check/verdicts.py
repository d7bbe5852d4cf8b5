"""Holds one fact of a text against the facts of one source."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from spiders.todas.fact_check.facts import Fact

CONFIRMED, CONTRADICTED, NOT_FOUND = "confirmed", "contradicted", "not found"

_ROUNDING, _ABOUT = Decimal("0.03"), Decimal("0.05")
_SIDES = ("", "length", "width", "depth", "height", "diameter", "thickness")


class Verdict(NamedTuple):
    word: str
    evidence: Fact | None = None


def judge(claim: Fact, claims: Sequence[Fact], source: Sequence[Fact]) -> Verdict:
    """`claims` are all the text's facts: what it says elsewhere contradicts nothing."""
    alike = [fact for fact in source if (fact.type, fact.packaged) == (claim.type, claim.packaged)]
    if claim.type == "material":
        agreeing, opposing = _material(claim, claims, alike)
    elif claim.type == "origin":
        agreeing = [fact for fact in alike if claim.name in (fact.name, fact.group)]
        opposing = [fact for fact in alike if fact.name != claim.group]
    else:
        agreeing, opposing = _quantity(claim, [f for f in alike if f.group == claim.group])
    if agreeing:
        return Verdict(CONFIRMED, agreeing[0])
    return Verdict(CONTRADICTED, opposing[0]) if opposing else Verdict(NOT_FOUND)


def _material(
    claim: Fact, claims: Sequence[Fact], source: list[Fact]
) -> tuple[list[Fact], list[Fact]]:
    same = sorted(
        (fact for fact in source if claim.name in (fact.name, fact.group)),
        key=lambda fact: not fact.stated,
    )
    if claim.values and (shares := [fact for fact in same if fact.values]):
        return [fact for fact in shares if fact.values == claim.values], shares
    if claim.values and same:
        # "Cotton" alone backs "100 % cotton", and says nothing of any other share.
        alone = [f for f in same if all(o.name == f.name for o in source if o.stated)]
        return alone if claim.values[0] == 100 else [], []
    claimed = [fact for fact in claims if fact.type == "material"]
    names = {fact.name for fact in claimed}
    others = [
        fact
        for fact in source
        if fact.stated and not names & {fact.name, fact.group} and fact.name != claim.group
    ]
    rivals = [fact for fact in others if fact.group == claim.group]
    # "Also sold in oak" does not outweigh "Material: birch".
    if same and (same[0].stated or not rivals):
        return same, []
    # A source that names the top's wood says nothing against steel legs.
    families = {fact.group for fact in claimed}
    return [], rivals or [fact for fact in others if fact.group not in families]


def _quantity(claim: Fact, source: list[Fact]) -> tuple[list[Fact], list[Fact]]:
    if claim.shape == "size":
        return _size(claim, source)
    named = [fact for fact in source if claim.name and fact.name == claim.name]
    if named := [fact for fact in named if fact.shape != "size"]:
        agreeing = [fact for fact in named if _agree(claim, fact)]
        return agreeing, [fact for fact in named if not _within(claim, fact)]
    # With a label on one side only, the same number is support and another is no objection.
    loose = [f for f in source if not claim.name or (not f.name and claim.name in _SIDES)]
    agreeing = [fact for fact in loose if _agree(claim, fact) or _has_side(fact, claim)]
    sizes = [fact for fact in loose if len(fact.values) == 3]
    return agreeing, sizes if claim.name in _SIDES[1:5] else []


def _size(claim: Fact, source: list[Fact]) -> tuple[list[Fact], list[Fact]]:
    """Shops give a size's sides in any order, and often one to a row."""
    sizes = [fact for fact in source if fact.shape == "size" and fact.name == claim.name]
    sides = [fact for fact in source if not fact.shape and fact.name in _SIDES[1:]]
    for candidates in (*([size] for size in sizes), sides):
        left = [(value, fact) for fact in candidates for value in fact.values]
        used = []
        for value in claim.values:
            if match := next((e for e in left if _close(value, claim, e[0], e[1])), None):
                left.remove(match)
                used.append(match[1])
        if len(used) == len(claim.values):
            return [_together(used)], []
    opposing = [size for size in sizes if len(size.values) >= len(claim.values)]
    if len({fact.name for fact in sides}) >= len(claim.values) and not claim.name:
        opposing.append(_together(sides))
    return [], opposing


def _together(facts: list[Fact]) -> Fact:
    return Fact(
        type=facts[0].type,
        group=facts[0].group,
        name="",
        written=", ".join(dict.fromkeys(fact.written for fact in facts)),
        sentence="; ".join(dict.fromkeys(fact.sentence for fact in facts)),
    )


def _agree(claim: Fact, fact: Fact) -> bool:
    return claim.shape == fact.shape and all(
        _close(ours, claim, theirs, fact)
        for ours, theirs in zip(claim.values, fact.values, strict=False)
    )


def _has_side(size: Fact, claim: Fact) -> bool:
    return (size.shape, claim.shape) == ("size", "") and any(
        _close(claim.values[0], claim, side, size) for side in size.values
    )


def _within(one: Fact, other: Fact) -> bool:
    """Whether one is a range and the other a number in it."""
    number, ends = sorted((one.values, other.values), key=len)
    return len(number) < len(ends) and min(ends) <= number[0] <= max(ends)


def _close(ours: Decimal, claim: Fact, theirs: Decimal, fact: Fact) -> bool:
    """Equal but for rounding: 1.2 kg is 1,234 g, and 120 cm is not 121 cm."""
    apart, larger = abs(ours - theirs), max(ours, theirs)
    if claim.approximate:
        return apart <= larger * _ABOUT
    return apart <= min(max(claim.step, fact.step) / 2, larger * _ROUNDING)
