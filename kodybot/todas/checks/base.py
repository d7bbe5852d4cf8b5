"""What a check is, and how the checks that a spider lists are run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_type_hints

from kodybot.items.findings import Finding, Severity
from kodybot.storage.findings import EVERY_PAGE
from kodybot.web.urls import redact

MOST_PER_FACT = 25
LONGEST_ABOUT = 300


class Problem(NamedTuple):
    message: str
    evidence: str
    about: str = ""
    """Tells apart several problems of one check on one page, and stays the same between runs."""
    severity: Severity | None = None
    """In place of the check's own."""


class CannotTell(Exception):
    """The fact lacks what the check needs, so it has not run and resolves nothing."""


Rule = Callable[[Any], Iterable[Problem]]


@dataclass(frozen=True)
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
    found: list[Finding] = field(default_factory=list)
    checked: set[tuple[str, ...]] = field(default_factory=set)
    """Each (check, address), perhaps with an `about`. `EVERY_PAGE` stands for the whole subject."""

    def wants(self, kind: type) -> bool:
        return any(issubclass(kind, each.reads) for each in self.checks)

    def examine(self, fact: Any) -> None:
        """Runs each listed check that reads this type of fact."""
        url, about = redact(fact.url), getattr(fact, "about", "")[:LONGEST_ABOUT]
        for each in self.checks:
            if isinstance(fact, each.reads):
                try:
                    problems = list(each.rule(fact))
                except CannotTell:
                    continue
                if len(problems) <= MOST_PER_FACT:
                    self.checked.add((each.id, url, about) if about else (each.id, url))
                self.found += (_finding(each, url, about, one) for one in problems[:MOST_PER_FACT])

    def merge(self, other: "Report") -> None:
        self.found += other.found
        self.checked |= other.checked

    def close(self, url: str = EVERY_PAGE, checks: Iterable[Check] | None = None) -> None:
        """Counts checks as run on a page that is known to need them no more."""
        self.checked.update((each.id, redact(url)) for each in checks or self.checks)


def _finding(source: Check, url: str, about: str, problem: Problem) -> Finding:
    return Finding(
        url=url,
        check=source.id,
        severity=problem.severity or source.severity,
        message=problem.message,
        evidence=problem.evidence,
        about=about or problem.about,
        fix=source.fix,
    )
