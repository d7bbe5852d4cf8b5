"""What a product is made of, and where."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from spiders.todas.fact_check.facts import Fact, Vocabulary, words

_MADE = (
    r"(?:hand-?)?(?:tillverk(?:ad|as|at|ade)|gjor[dt]a?|sy(?:dd|tt|s)a?|väv[dt]a?|stickad"
    r"|produce(?:r?[ae][dst]e?|d)|made|manufactured|crafted|sewn|woven|fremstillet|lavet|laget"
    r"|produsert|hergestellt|gefertigt)"
)
_STATES_MATERIAL = re.compile(
    rf"\b(?:materia[l]\w*|composition|sammansättning|består av|consists of|{_MADE}"
    r"(?: \w+){0,3} (?:av|i|af|of|from|in|aus))\b",
    re.IGNORECASE,
).search
_STATES_ORIGIN = re.compile(
    rf"\b(?:{_MADE}(?: \w+){{0,5}}? (?:i|in)|ursprung\w*|origin|tillverknings?land|tillverkning"
    r"|produktions?land|country of manufacture|op+rin+elses?land|herkunft\w*|herstellungsland)\b",
    re.IGNORECASE,
)
_ANOTHER_SUBJECT = re.compile(r"design|formgiv|\b(?:från|from|för|for)\b", re.IGNORECASE).search
_DENIED = re.compile(
    r"\b(?:utan|fri(?:tt|a)? från|inte|inge[nt]|ej|without|free (?:from|of)|no|not|ikke|uden|ohne"
    r"|än|than|som|like)(?: \w+){0,3} $",
    re.IGNORECASE,
).search
_IMITATED = re.compile(
    r"[- ](?:free|fri|look|effect|imitation|finish|colou?r)", re.IGNORECASE
).match
_SHARE = r"(\d{1,3}(?:[.,]\d)?) ?(?:%|procent|per ?cent)"
_SHARE_BEFORE = re.compile(rf"{_SHARE}(?: ?[^\W\d][\w-]*){{0,2}} ?$").search
_SHARE_AFTER = re.compile(rf":? \(?{_SHARE}").match
_NEAR = 50


@cache
def _vocabulary(table: str, part: int = 0, after: str = "") -> tuple[Vocabulary, dict[str, str]]:
    """The names in a table of groups, and each one's group."""
    groups = words()[table]
    names = {name: text.split(";")[part] for each in groups.values() for name, text in each.items()}
    return Vocabulary(names, after), {name: group for group in groups for name in groups[group]}


def is_heading(text: str) -> bool:
    return bool(_STATES_MATERIAL(text) or _STATES_ORIGIN.search(text))


def materials(sentence: str) -> Iterator[Fact]:
    vocabulary, families = _vocabulary(
        "materials", after=f"(?:s?(?:{words()['compounds']})(?:e?n|e?t)?)?"
    )
    named = vocabulary.find(sentence)
    # In "cotton 80 %, polyester 20 %" each share follows its material.
    shares_lead = bool(named and _SHARE_BEFORE(sentence[: named[0][1].start()][-_NEAR:]))
    end = 0
    for name, found in named:
        before = sentence[max(end, found.start() - _NEAR) : found.start()]
        end = found.end()
        if _DENIED(before) or _IMITATED(sentence, end):
            continue
        share = (not shares_lead and _SHARE_AFTER(sentence, end)) or _SHARE_BEFORE(before)
        yield Fact(
            type="material",
            group=families[name],
            name=name,
            written=f"{share[1]} % {found[0]}" if share else found[0],
            sentence=sentence,
            values=(Decimal(share[1].replace(",", ".")),) if share else (),
            stated=bool(share or _STATES_MATERIAL(sentence)),
        )


def origins(sentence: str) -> Iterator[Fact]:
    """Where it is made. Where it was designed, or its wool comes from, is something else."""
    places, continents = _vocabulary("places")
    named = _vocabulary("places", 1, rf"[- ]?{_MADE}")[0].find(sentence)
    for cue in _STATES_ORIGIN.finditer(sentence):
        if _DENIED(sentence[max(0, cue.start() - _NEAR) : cue.start()]):
            continue
        after = sentence[cue.end() : cue.end() + _NEAR]
        named += [
            (name, found)
            for name, found in places.find(after)[:1]
            if not _ANOTHER_SUBJECT(after[: found.start()])
        ]
    for name, found in named:
        yield Fact(
            type="origin", group=continents[name], name=name, written=found[0], sentence=sentence
        )
