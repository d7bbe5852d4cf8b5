"""What a page asks of indexers, in X-Robots-Tag, meta robots, TDMRep and Content-Signal."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kodybot.web.dates import parse_date

EXPIRED = "its unavailable_after date has passed"

_RULES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_PREFIX = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)", re.DOTALL).match
_WORDS = re.compile(r"[\w-]+(?:\s*:\s*[\w-]+)?").findall
_MAX_SNIPPET = re.compile(r"max-snippet\s*:\s*(\d{1,9})").fullmatch
# A date may have a comma after its weekday, and another before its year.
_UNAVAILABLE = re.compile(
    r"unavailable_after\s*:\s*((?:[a-z]{3,9},)?[^,;]{1,40}(?:, ?\d{4}[^,;]{0,20})?)"
).findall
_NO_SEARCH = re.compile(r"\bsearch\s*=\s*no\b", re.IGNORECASE).search


@dataclass(frozen=True)
class Directives:
    noindex: bool = False
    nofollow: bool = False
    reserved: bool = False
    no_search: bool = False
    max_snippet: int | None = None
    """The most characters in a quote. `nosnippet` is 0."""
    unavailable_after: float | None = None

    @classmethod
    def read(
        cls,
        token: str,
        headers: Iterable[tuple[str, str]],
        meta_tags: Iterable[tuple[str, str]] = (),
        *other_tokens: str,
    ) -> "Directives":
        """Adds up the restrictions that bind the tokens. Names are expected in lower case."""
        names = ("robots", token.lower(), *map(str.lower, other_tokens))
        lines: list[str] = []
        no_search = False
        reservations: list[str] = []
        for name, value in headers:
            if name == "x-robots-tag":
                lines.append(",".join(_binding_parts(value.lower(), names)))
            elif name == "content-signal":
                no_search |= bool(_NO_SEARCH(value))
            elif name == "tdm-reservation":
                reservations += value.split(",")
        for name, value in meta_tags:
            if name in names:
                lines.append(value.lower())
            elif name == "tdm-reservation":
                reservations.append(value)
        words = {word for line in lines for word in _WORDS(line)}
        lengths = [int(found[1]) for found in map(_MAX_SNIPPET, words) if found]
        dates = (parse_date(date) for line in lines for date in _UNAVAILABLE(line))
        return cls(
            noindex=not words.isdisjoint(("noindex", "none")),
            nofollow=not words.isdisjoint(("nofollow", "none")),
            reserved=any(value.strip() == "1" for value in reservations),
            no_search=no_search,
            max_snippet=0 if "nosnippet" in words else min(lengths, default=None),
            unavailable_after=min((date.timestamp() for date in dates if date), default=None),
        )

    @property
    def objection(self) -> str | None:
        """Why the page may not be stored, if it may not."""
        if self.reserved:
            return "the page reserves text and data mining rights (tdm-reservation: 1)"
        if self.no_search:
            return "the page says Content-Signal: search=no"
        return "the page is marked noindex" if self.noindex else None

    def objection_at(self, now: float) -> str | None:
        expired = self.unavailable_after is not None and self.unavailable_after <= now
        return self.objection or (EXPIRED if expired else None)


def _binding_parts(value: str, names: tuple[str, ...]) -> Iterator[str]:
    """A bot's name and a colon narrow the rest of the line to that bot."""
    binding = True
    for part in value.split(","):
        if (prefix := _PREFIX(part)) and prefix[1] not in _RULES_WITH_VALUES:
            binding, part = prefix[1] in names, prefix[2]
        if binding:
            yield part
