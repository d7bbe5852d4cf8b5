"""robots.txt by RFC 9309. We choose the group; protego matches the paths."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote_from_bytes

from kodybot.utils import charsets
from kodybot.utils.phrases import phrase
from kodybot.web.path_patterns import PathPattern, compile_pattern, longest_part, path_to_match

MAX_BYTES = 512 * 1024

_FIELDS = {
    b"agent": rb"user[- ]?agent",
    b"allow": rb"allow",
    b"disallow": rb"dis+al+ow|diasllow|disallaw",
    b"delay": rb"crawl[- ]?delay",
    b"signal": rb"content-signal",
    b"sitemap": rb"site-?map",
}
_LINE = re.compile(
    rb"\s*(?:%s)(?:\s*:|\s)([^#]*)" % b"|".join(b"(?P<%s>%s)" % item for item in _FIELDS.items()),
    re.IGNORECASE,
).match
_BYTE_ORDER_MARK = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
_NAME = re.compile(rb"[A-Za-z_-]+|\*(?!\S)").match
_SECONDS = re.compile(rb"\d+(?:[.,]\d+)?(?:e\d{1,2})?|\.\d+").match
_SIGNAL = re.compile(
    r"\b(search|ai-input|ai-train|use)\s*=\s*(yes|no|immediate|reference|full)\b"
).findall
_MOST_SITEMAPS = 100
_TRAILING_TAG = re.compile(rb"</?(?:br|p|pre|div)\s?/?>.*", re.IGNORECASE)


class Rule(NamedTuple):
    line: int
    allows: bool
    pattern: str

    def __str__(self) -> str:
        field = "Allow" if self.allows else "Disallow"
        return phrase(f"line {self.line}, {field}: {self.pattern[:200]}")


@dataclass(frozen=True)
class Rules:
    """What one robots.txt says to one token, and nothing else of the file."""

    rules: tuple[Rule, ...] = ()
    crawl_delay: float = 0
    signals: dict[str, str] = field(default_factory=dict)
    """Content-Signal, such as {"search": "yes", "ai-train": "no"}."""
    sitemaps: tuple[str, ...] = ()
    """As written, and only if they were asked for."""
    named: bool = False
    """Whether a group names the token, so that `*` does not apply."""

    @classmethod
    def parse(cls, body: bytes, token: str, with_sitemaps: bool = False) -> "Rules":
        wanted = token.lower().encode()
        rules: dict[bytes, list[Rule]] = {}
        delays: dict[bytes, float] = {}
        signals: dict[bytes, dict[str, str]] = {}
        sitemaps: dict[str, None] = {}
        group: set[bytes] = set()
        group_has_rules = False
        for number, record, value in _records(body):
            if record == "agent":
                if group_has_rules:
                    group, group_has_rules = set(), False
                if (name := _NAME(value.lower())) and name[0] in (wanted, b"*"):
                    group.add(name[0])
                    rules.setdefault(name[0], [])
            elif record == "delay":
                seconds = float(found[0].replace(b",", b".")) if (found := _SECONDS(value)) else 0
                delays |= {agent: min(max(seconds, delays.get(agent, 0)), 1e9) for agent in group}
            elif record == "signal":
                for use, said in _SIGNAL(value.decode("latin-1").lower()):
                    for agent in group:
                        # Where two lines disagree, the restriction stands.
                        if signals.setdefault(agent, {}).get(use) != "no":
                            signals[agent][use] = said
            elif record == "sitemap":
                if with_sitemaps and len(sitemaps) < _MOST_SITEMAPS:
                    sitemaps.update(dict.fromkeys(_readings(value)[:1]))
            else:
                group_has_rules = True
                for agent in group:
                    rules[agent] += (Rule(number, record == "allow", p) for p in _readings(value))
        chosen = wanted if wanted in rules else b"*"
        return cls(
            rules=tuple(rules.get(chosen, ())),
            crawl_delay=delays.get(chosen, 0),
            signals=signals.get(chosen, {}),
            sitemaps=tuple(sitemaps),
            named=chosen == wanted,
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Rules":
        rules = tuple(Rule(*rule) for rule in stored["rules"])
        return replace(cls(**stored), rules=rules, sitemaps=tuple(stored["sitemaps"]))

    def to_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def allows(self, url: str) -> bool:
        rule = self.deciding_rule(url)
        return not rule or rule.allows

    def deciding_rule(self, url: str) -> Rule | None:
        """The longest rule that matches; Allow wins a tie. Without one, the address is open."""
        if self.rules:
            path = path_to_match(url)
            for part, pattern, rule in self._by_precedence:
                if part in path and pattern.match(path):
                    return rule
        return None

    @cached_property
    def _by_precedence(self) -> list[tuple[str, PathPattern, Rule]]:
        pairs = ((compile_pattern(rule.pattern), rule) for rule in self.rules)
        found = [(longest_part(pattern), pattern, rule) for pattern, rule in pairs]
        return sorted(found, key=lambda each: (each[1].priority, each[2].allows), reverse=True)


def _records(body: bytes) -> Iterator[tuple[int, str, bytes]]:
    cut_short = len(body) >= MAX_BYTES
    body = body[:MAX_BYTES]
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = charsets.decode(body).encode()
    lines = _BYTE_ORDER_MARK.sub(b"", body).splitlines()
    for number, line in enumerate(lines[:-1] if cut_short else lines, 1):
        if found := _LINE(line):
            record = next(name for name, text in found.groupdict().items() if text)
            yield number, record, _TRAILING_TAG.sub(b"", found[len(_FIELDS) + 1]).strip()


def _readings(pattern: bytes) -> list[str]:
    """A pattern saved in Latin-1 may mean those bytes or those letters, so it covers both."""
    pattern = pattern.replace(b"\0", b"%00")
    try:
        return [pattern.decode()] if pattern else []
    except UnicodeDecodeError:
        return [quote_from_bytes(pattern, safe="/*$?=&%"), pattern.decode("latin-1")]
