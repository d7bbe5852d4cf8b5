"""The known AI robots, and what a robots.txt lets each of them do."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from kodybot.utils.files import packaged_toml
from kodybot.web.content_paths import covering_content
from kodybot.web.robots import Rules

ALLOWED, PARTLY, SHUT_OUT = "allowed", "partly allowed", "shut out"
OPENAI_ADS, OPENAI_SEARCH = "OAI-AdsBot", "OAI-SearchBot"

_ORIGIN = "https://site.invalid"
# Stands for any ordinary page: only a rule that covers the whole site matches it.
_ANY_PAGE = f"{_ORIGIN}/~0"
# Each is tested against all rules, so without a limit the work would grow with their square.
_MOST_TESTED = 50


@dataclass(frozen=True)
class AiRobot:
    token: str
    operator: str
    purpose: Literal["training", "search", "user", "ads", "grounding"]
    obeys_star: bool = True
    follows: str = ""

    def rules_in(self, robots_txt: bytes) -> Rules:
        rules = Rules.parse(robots_txt, self.token)
        if self.follows and not rules.named:
            return Rules.parse(robots_txt, self.follows)
        return rules if rules.named or self.obeys_star else Rules()


@cache
def known() -> dict[str, AiRobot]:
    """By token."""
    listed = packaged_toml(__package__, "ai_robots.toml")
    return {token: AiRobot(token, **facts) for token, facts in listed.items()}


def access(rules: Rules) -> str:
    """ALLOWED, PARTLY or SHUT_OUT, as far as content goes: a cart or llms.txt is none.

    A rule that another always overrides counts for nothing.
    """
    usual = rules.allows(_ANY_PAGE)
    exceptions = covering_content([rule.pattern for rule in rules.rules if rule.allows != usual])
    for pattern in exceptions[:_MOST_TESTED]:
        path = pattern.removesuffix("$").replace("*", "~0").removeprefix("/")
        examples = [path] if pattern.endswith("$") else [path, f"{path}~0"]
        if any(rules.allows(f"{_ORIGIN}/{example}") != usual for example in examples):
            return PARTLY
    return ALLOWED if usual else SHUT_OUT
