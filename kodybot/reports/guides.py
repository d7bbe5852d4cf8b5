"""What a site's owner can do about a finding, on their platform."""

from functools import cache
from typing import Any, NamedTuple

from kodybot.items.findings import AI_SHUT_OUT
from kodybot.reports.labels import PLATFORMS
from kodybot.utils.files import packaged_toml
from kodybot.web.responses import GONE


class Guide(NamedTuple):
    place: int
    why: str
    steps: str
    is_for_platform: bool


@cache
def guides() -> dict[str, dict[str, Any]]:
    return packaged_toml(__package__, "guides.toml")


def guide_for(case: Any, platform: str | None) -> Guide | None:
    """None for a check that has none, such as a later release's or an operator's own."""
    wanted = _by_cause(case)
    for place, (name, guide) in enumerate(guides().items()):
        if name == wanted or (not wanted and case.check in guide["checks"]):
            own = guide.get(platform) if platform in PLATFORMS else None
            return Guide(place, guide["why"], own or guide["anywhere"], bool(own))
    return None


def _by_cause(case: Any) -> str | None:
    if case.check == "page-broken" and case.status in GONE:
        return "gone"
    if case.check == "advert-unreachable" and case.cause == AI_SHUT_OUT:
        return "ai-shut-out"
    return None
