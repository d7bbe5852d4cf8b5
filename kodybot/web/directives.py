"""What a page asks of indexers, in X-Robots-Tag, meta robots and TDMRep."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_RULES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_PREFIX = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)", re.DOTALL).match
_WORDS = re.compile(r"[\w-]+(?:\s*:\s*[\w-]+)?").findall


@dataclass(frozen=True)
class Directives:
    noindex: bool = False
    nofollow: bool = False
    reserved: bool = False

    @classmethod
    def read(
        cls,
        token: str,
        headers: Iterable[tuple[str, str]],
        meta_tags: Iterable[tuple[str, str]] = (),
    ) -> "Directives":
        """Adds up the restrictions that bind `token`. Names are expected in lower case."""
        token = token.lower()
        words: set[str] = set()
        reservations: list[str] = []
        for name, value in headers:
            if name == "x-robots-tag":
                words.update(_header_words(value.lower(), token))
            elif name == "tdm-reservation":
                reservations += value.split(",")
        for name, value in meta_tags:
            if name in ("robots", token):
                words.update(_WORDS(value.lower()))
            elif name == "tdm-reservation":
                reservations.append(value)
        return cls(
            noindex=not words.isdisjoint(("noindex", "none")),
            nofollow=not words.isdisjoint(("nofollow", "none")),
            reserved=any(value.strip() == "1" for value in reservations),
        )

    @property
    def objection(self) -> str | None:
        """Why the page may not be stored, if it may not."""
        if self.reserved:
            return "the page reserves text and data mining rights (tdm-reservation: 1)"
        return "the page is marked noindex" if self.noindex else None


def _header_words(value: str, token: str) -> Iterator[str]:
    """A bot's name and a colon narrow the rest of the line to that bot."""
    binding = True
    for part in value.split(","):
        if (prefix := _PREFIX(part)) and prefix[1] not in _RULES_WITH_VALUES:
            binding, part = prefix[1] in (token, "robots"), prefix[2]
        if binding:
            yield from _WORDS(part)
