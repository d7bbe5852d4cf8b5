"""/.well-known/tdmrep.json: the paths whose text and data mining rights are reserved."""

from dataclasses import dataclass
from functools import cached_property

from kodybot.utils.loose_json import objects, parse
from kodybot.web.path_patterns import PathPattern, compile_pattern, path_to_match
from kodybot.web.urls import MAX_LENGTH

PATH = "/.well-known/tdmrep.json"

_MOST_RULES = 2000


@dataclass(frozen=True)
class Reservations:
    rules: tuple[tuple[str, bool], ...] = ()
    """Patterns as in robots.txt, each with whether it reserves. The first match wins."""

    @classmethod
    def parse(cls, body: bytes) -> "Reservations":
        """Anything but the file reserves nothing."""
        rules = []
        for entry in objects(parse(body)):
            if isinstance(location := entry.get("location"), str):
                location = location[:MAX_LENGTH].encode(errors="replace").decode()
                pattern = location if location.startswith(("/", "*")) else f"/{location}"
                if (value := entry.get("tdm-reservation")) in (0, 1, "0", "1"):
                    rules.append((pattern.replace("\0", "%00"), value in (1, "1")))
        if any(reserves for _, reserves in rules[_MOST_RULES:]):
            # Leaving out a reservation would be worse than widening it.
            return cls((*rules[:_MOST_RULES], ("/", True)))
        return cls(tuple(rules[:_MOST_RULES]))

    def reserves(self, url: str) -> bool:
        if not self.rules:
            return False
        path = path_to_match(url)
        return next(
            (reserves for pattern, reserves in self._patterns if pattern.match(path)), False
        )

    @cached_property
    def _patterns(self) -> list[tuple[PathPattern, bool]]:
        return [(compile_pattern(each), reserves) for each, reserves in self.rules]
