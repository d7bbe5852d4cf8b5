"""What a check is, and how the checks that a spider lists are run."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from kodybot.items.findings import Case, Severity
from kodybot.storage.findings import EVERY_CHECK, EVERY_PAGE
from kodybot.web.urls import redact

MOST_PER_FACT = 25
LONGEST_ABOUT = 300

_NUMBERS = re.compile(r"\d+")


class Problem(NamedTuple):
    message: str
    evidence: str
    about: str = ""
    """Tells apart several problems of one check on one page, and stays the same between runs."""
    severity: Severity | None = None
    """In place of the check's own."""
    cause: str = ""
    """What it shares with problems on other pages. By default: check, `about` and message."""
    status: int | None = None
    """If the problem is that the address does not open: what it answered, or 0 for nothing."""


class CannotTell(Exception):
    """The fact lacks what the check needs, so it has not run and resolves nothing."""


Rule = Callable[[Any], Iterable[Problem]]


@dataclass(frozen=True, eq=False)
class Check:
    id: str
    severity: Severity
    fix: str
    reads: type
    """The type of fact that it looks at. Every fact has a `url`.

    A fact that covers only one side of its page, such as its entry in a feed, has an `about` too.
    """
    rule: Rule


CATALOGUE: dict[str, Check] = {}


def check(severity: Severity, fix: str) -> Callable[[Rule], Check]:
    """Makes a check of a function. Its name is the id, and it reads its parameter's type."""

    def register(rule: Rule) -> Check:
        id_, reads = rule.__name__.replace("_", "-"), next(iter(get_type_hints(rule).values()))
        CATALOGUE[id_] = Check(id_, severity, fix, reads, rule)
        return CATALOGUE[id_]

    return register


@dataclass
class Report:
    """What a run found on one subject, and what it really checked."""

    checks: tuple[Check, ...] = ()
    found: list[Case] = field(default_factory=list)
    checked: set[tuple[str, ...]] = field(default_factory=set)
    """Each (check, address), perhaps with an `about`. `EVERY_PAGE` stands for the whole subject."""
    reopened: dict[str, set[str]] = field(default_factory=dict)
    """By address, the checks with an open finding there. They run too, whichever task found it."""

    def wants(self, kind: type) -> bool:
        return bool(_reading(kind, self.checks))

    def examine(self, fact: Any) -> None:
        """Runs each check that reads this type of fact."""
        url, about = redact(fact.url), getattr(fact, "about", "")[:LONGEST_ABOUT]
        kind: type = type(fact)
        checks = _reading(kind, self.checks)
        if url in self.reopened:
            others = (CATALOGUE[id_] for id_ in self.reopened[url] if id_ in CATALOGUE)
            checks += tuple(c for c in others if isinstance(fact, c.reads) and c not in checks)
        for each in checks:
            try:
                problems = list(each.rule(fact))
            except CannotTell:
                continue
            if len(problems) <= MOST_PER_FACT:
                self.checked.add((each.id, url, about) if about else (each.id, url))
            for problem in problems[:MOST_PER_FACT]:
                self.found.append(case_of(each, url, problem, about))

    def merge(self, other: "Report") -> None:
        self.found += other.found
        self.checked |= other.checked

    def close(self, url: str = EVERY_PAGE, checks: Iterable[Check] | None = None) -> None:
        """Counts checks as run on a page that is known to need them no more. By default, all."""
        ids = [each.id for each in checks or self.checks] if checks or not url else [EVERY_CHECK]
        self.checked.update((id_, redact(url)) for id_ in ids)


@cache
def _reading(kind: type, checks: tuple[Check, ...]) -> tuple[Check, ...]:
    return tuple(each for each in dict.fromkeys(checks) if issubclass(kind, each.reads))


def case_of(source: Check, url: str, problem: Problem, about: str = "") -> Case:
    about = about or problem.about
    return Case(
        url=url,
        check=source.id,
        severity=problem.severity or source.severity,
        message=problem.message,
        evidence=problem.evidence,
        about=about,
        fix=source.fix,
        cause=problem.cause or f"{source.id} {about} {_NUMBERS.sub('', problem.message)}",
        status=problem.status,
    )
