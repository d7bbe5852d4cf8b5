"""What the fact check keeps."""

from dataclasses import dataclass

from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.utils.terminal import count


@dataclass(kw_only=True)
class FactSource(Item):
    kind: str = kind("source")
    final_url: Url
    facts: int
    """How many measures, weights, materials and origins it states."""

    def summary(self) -> str:
        return f"states {count(self.facts, 'fact')}"


@dataclass(kw_only=True)
class CheckedFact(Item):
    """`url` is the source that decided."""

    kind: str = kind("fact")
    type: Word
    name: Word
    value: Line
    claim: Reason
    """The text's sentence."""
    verdict: Word
    source_value: Line | None
    evidence: Reason | None
    """The source's sentence or table row."""
    reason: Reason | None

    def label(self) -> str:
        return self.verdict

    def summary(self) -> str:
        fact = f"{self.name if self.type in ('measure', 'weight') else self.type}: {self.value}"
        return " · ".join(filter(None, (fact, self.evidence and f"“{self.evidence}”", self.reason)))
