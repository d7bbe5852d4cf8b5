"""The figures in one sentence, each with its topic and the conditions that it holds under.

The conditions that a store can set are endless, and the ways to state a plain rule are few. So
each word beside a figure that is not known to be plain counts as a condition.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from kodybot.todas.terms import topics, vocabulary
from kodybot.todas.terms.figures import DAYS, Figure, figures_in
from kodybot.todas.terms.topics import Place, terms_at
from kodybot.todas.terms.vocabulary import (
    any_of,
    has,
    mark,
    names_in,
    opens,
    subjects_in,
    without_idle,
    words_in,
)

# While a sentence is taken apart, one character of Unicode's private area stands for each figure.
_FIRST = 0xE000
_FIGURE = re.compile("[\ue000-\uf8ff]")
_BREAK = re.compile(
    r"(?<!efter),|[;()]|:(?= )| [-–—] "
    r"| (?=även om |selvom |even if |utom |förutom |undtagen |except |excluding )"
    r"| (?:och|og|and|men|but|samt|&|så|so) (?!uppåt|derover|op|up|above|over|l[äæ]ng"
    r"|hantering|handling|ekspedition|emballage)"
)
_NAME = r"[A-ZÅÄÖÆØ][\w.&'’-]*"
_STORE_NAME = re.compile(
    rf"\b(?:[Hh]os|[Aa]t|(?:[Vv]i|[Hh]är|[Hh]er) på)(?: {_NAME}){{1,3}}"
    rf"|^(?:På )?(?:{_NAME} ){{1,3}}"
    r"(?=(?:erbjuder|tillämpar|ger|tilbyder|giver|yder|offers|gives|accepts|har du)\b)"
)
_CAPITAL = re.compile(r" (?=[A-ZÅÄÖÆØ][a-zåäöæø]+ [a-zåäöæø])")
_FEW_WORDS = 3


class Context(NamedTuple):
    """What a heading, a question, a clause or the sentence before says of a figure."""

    subjects: tuple[str, ...] = ()
    conditions: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()
    """Those that are not plain."""
    withdraws: bool = False

    def narrowed(self, other: "Context") -> "Context":
        return Context(
            self.subjects,
            self.conditions | other.conditions,
            self.words | other.words,
            self.withdraws or other.withdraws,
        )


class Reading(NamedTuple):
    topic: str
    figure: Figure
    conditions: frozenset[str]
    words: frozenset[str]


class _Clause(NamedTuple):
    text: str
    opening: str
    """The mark or the word before it."""
    closing: str

    @property
    def is_stated(self) -> bool:
        return bool(_FIGURE.search(self.text))

    @property
    def excepts(self) -> bool:
        return opens("excepts", self.text) and not self.is_stated


class Sentence:
    def __init__(self, text: str, language: str = "") -> None:
        """`language` is its page's, for a sentence that is too short to tell."""
        self.text, self.lower = text, text.lower()
        self.language = vocabulary.language_of(self.lower) or language
        self.figures = figures_in(text) if len(self.lower) == len(text) else []
        for number, figure in reversed(list(enumerate(self.figures))):
            text = f"{text[: figure.start]}{chr(_FIRST + number)}{text[figure.end :]}"
        self._marked = text
        self._name = {
            word for found in _STORE_NAME.findall(text) for word in words_in(found.lower())
        }

    def as_context(self) -> Context:
        subjects, said = subjects_in(self.lower), self._said(self._marked.lower())
        return said._replace(subjects=subjects, withdraws="withdrawal" in subjects)

    def readings(self, given: Context) -> Iterator[Reading]:
        if (self.figures or has("free", self.lower)) and not self.text.endswith("?"):
            clauses = self._clauses()
            yield from self._stated(clauses, given)
            if all(figure.unit == DAYS for figure in self.figures) and "*" not in self.text:
                yield from self._free_of_charge(clauses, given)

    def _stated(self, clauses: list[_Clause], given: Context) -> Iterator[Reading]:
        withdraws = given.withdraws or "withdrawal" in subjects_in(self.lower)
        subjects, is_free = given.subjects, False
        if has("upgrade", self.lower) and has("costs", self.lower):
            given = given.narrowed(Context(conditions=frozenset([topics.OPTION])))
        for number, (ahead, clause, behind) in enumerate(_groups(clauses)):
            context = reduce(Context.narrowed, map(self._aside, ahead), given)
            if not number and not opens("besides", clause.text):
                # "To Norway, shipping is 149 kr and delivery takes a week."
                given = context.narrowed(self._said(_FIGURE.split(clause.text)[0]))
                given = given._replace(conditions=given.conditions - {topics.BY_LAW})
            if any(has("never", each.text) for each in (*ahead, clause) if not each.excepts):
                continue
            text = _without_start(clause.text)
            context = context.narrowed(self._said(clause.text, text))
            context = reduce(Context.narrowed, map(self._aside, behind), context)
            near = [text, *(each.text for each in (*ahead[::-1], *behind) if not each.excepts)]
            own = next(filter(None, map(subjects_in, near)), ())
            subjects = own or subjects
            # "Free shipping to Sweden over 499 kr, and to Norway over 999 kr."
            is_free = any(has("free", without_idle(t)) for t in near) or (is_free and not own)
            for found in _FIGURE.finditer(text):
                sides = text[: found.start()], text[found.end() :]
                place = Place(*sides, subjects, withdraws, is_free)
                stated = self.figures[ord(found[0]) - _FIRST]
                for topic, figure, condition in terms_at(stated, place):
                    conditions = context.conditions | {condition} - {""}
                    yield Reading(topic, figure, conditions, context.words)
                    context = context._replace(conditions=conditions - {topics.WITHDRAWAL})

    def _free_of_charge(self, clauses: list[_Clause], given: Context) -> Iterator[Reading]:
        """Free shipping is often short for "above our limit", unless it is said to be always."""
        for clause in clauses:
            text = without_idle(clause.text)
            if not has("free", text) or has("never", text):
                continue
            others = (self._aside(c) for c in clauses if c is not clause and not c.is_stated)
            context = reduce(Context.narrowed, others, given.narrowed(self._said(clause.text)))
            free = [topics.RETURN_FEE] * has("returning", text)
            if has("always", clause.text) and "shipping" in subjects_in(text):
                free += topics.FREE_SHIPPING, topics.SHIPPING_COST
            for topic in free:
                yield Reading(topic, Figure(Decimal(), Decimal(), ""), *context[1:3])

    def _clauses(self) -> list[_Clause]:
        text = self._marked.lower()
        breaks = [found.span() for found in _BREAK.finditer(text)]
        for (_, left), (_, right) in pairwise(names_in("subjects", text)):
            # "30 days' returns and exchanges" is one clause.
            one, other = left.end(), right.start()
            has_two = _FIGURE.search(text, 0, one) and _FIGURE.search(text, other)
            if mark("joins").fullmatch(text[one:other].strip(" -")) and not has_two:
                breaks = [span for span in breaks if not one <= span[0] < other]
        for one, other in pairwise(found.start() for found in _FIGURE.finditer(text)):
            # A row of selling points has no marks between them, and neither has "Besides…".
            turn = _CAPITAL.search(self._marked, one, other)
            turn = turn or mark("turn").search(text, one, other)
            at = turn.start() if turn else 0 if text[one + 1 : other].strip() else other
            if at and not any(one < start < other for start, _ in breaks):
                breaks.append((at, at))
        edges = [(0, 0), *sorted(breaks), (len(text), len(text))]
        clauses = (
            _Clause(text[before[1] : after[0]], text[slice(*before)], text[slice(*after)])
            for before, after in pairwise(edges)
        )
        return [clause for clause in clauses if clause.text.strip(" .!")]

    def _said(self, text: str, counted: str | None = None) -> Context:
        """The conditions in a text, and the other words in the part of it that is `counted`."""
        conditions = vocabulary.conditions_in(text)
        if has("our_way", text) and not _FIGURE.search(text):
            # "We ship with PostNord" tells how all orders go.
            return Context(conditions=vocabulary.conditions_in(mark("our_way").sub(" ", text)))
        text = mark("intact").sub(" ", _without_proviso(text if counted is None else counted))
        text = any_of("conditions").sub(" ", mark("free").sub(" ", without_idle(text)))
        # "Send the mattress back" keeps its mattress.
        text = any_of("subjects").sub(lambda found: f" {' '.join(found[0].split()[1:-1])} ", text)
        words = vocabulary.other_words(set(words_in(text)) - self._name, self.language)
        return Context((), conditions, frozenset((*words, *re.findall(r"\d+", text))))

    def _aside(self, clause: _Clause) -> Context:
        """A clause without a figure may narrow the sentence, or be only a slogan."""
        text = clause.text
        if clause.excepts:
            return Context()
        is_label = clause.closing == ":" or clause.opening == "("
        is_label &= len(words_in(text)) <= _FEW_WORDS
        narrows = is_label or opens("narrows", text) or subjects_in(text)
        return self._said(text, _without_start(text) if narrows and not has("intact", text) else "")


def _groups(clauses: list[_Clause]) -> Iterator[tuple[list[_Clause], _Clause, list[_Clause]]]:
    """Each clause with figures, between those without that belong to it."""
    stated = [number for number, clause in enumerate(clauses) if clause.is_stated]
    for previous, number, following in zip([-1, *stated], stated, [*stated[1:], 0], strict=False):
        # A bracket belongs to what is before it, and anything else to the figure that follows.
        ahead = [c for c in clauses[previous + 1 : number] if previous < 0 or c.opening != "("]
        behind = [
            c for c in clauses[number + 1 : following or None] if not following or c.opening == "("
        ]
        yield ahead, clauses[number], behind


def _without_proviso(text: str) -> str:
    """That the goods must be as new goes without saying, however it is put."""
    last = max((found.end() for found in _FIGURE.finditer(text)), default=0)
    intact = mark("intact").search(text, last)
    proviso = intact and mark("provided").search(text, last, intact.start())
    return text[: proviso.start()] if proviso else text


def _without_start(text: str) -> str:
    """Without what a period is counted from, which names delivery without being about it."""

    def cut(found: re.Match[str]) -> str:
        return " " if has("start", found[0]) and not has("after_the_return", found[0]) else found[0]

    return mark("counted_from").sub(cut, text)
