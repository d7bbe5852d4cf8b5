"""A policy and an item type, in sentences."""

from collections.abc import Iterator
from dataclasses import fields

from kodybot.items.limits import limit_of
from kodybot.policy import (
    ASSET_GAP,
    MAX_REDIRECTS,
    MB,
    Busy,
    CrawlDelay,
    Policy,
    Redirects,
    Robots,
    Role,
)
from kodybot.storage.pauses import LONGEST_WAIT, NIGHTLY_BUDGET
from kodybot.web.responses import HTML

_ROBOTS = {
    Robots.OBEY: "Obeys robots.txt.",
    Robots.OWNER: "Does not obey robots.txt in a store that is connected to us, as its owner has "
    "asked us to work there. Obeys it everywhere else.",
    Robots.IGNORE: "Does not consult robots.txt.",
}
_CRAWL_DELAY = {
    CrawlDelay.IGNORE: "",
    CrawlDelay.UP_TO_10: ", or as slowly as Crawl-delay asks, up to 10 seconds",
    CrawlDelay.ANY: ", or as slowly as Crawl-delay asks",
}
_REDIRECTS = {
    Redirects.NONE: "Follows no redirect by itself.",
    Redirects.SAME_SITE: f"Follows up to {MAX_REDIRECTS} redirects, inside the site only.",
    Redirects.ANY: f"Follows up to {MAX_REDIRECTS} redirects.",
}
_BUSY = {
    Busy.LEAVE_SITE: "After a 429, sends nothing more to the site in that run.",
    Busy.WAIT_ONCE: "After a 429 or 503 with Retry-After, waits and tries once more: at most "
    f"{LONGEST_WAIT} seconds at a time, and {NIGHTLY_BUDGET} for one site in a night.",
    Busy.BACK_OFF: "After a 429 or 503, leaves the site alone for at least its Retry-After.",
    Busy.TRY_AGAIN: f"Tries once more after a 503 that asks for up to {LONGEST_WAIT} seconds.",
}
_HEADERS = {
    "Cookie": "Sends back the cookies of that one visit.",
    "Authorization": "Sends an API key.",
}


def sentences(policy: Policy) -> list[str]:
    return [sentence for sentence in _sentences(policy) if sentence]


def subject(policy: Policy) -> str:
    """What the requests under a policy are for."""
    if policy.role is not Role.PAGE:
        return {Role.ASSET: "images", Role.CONTROL: "control files"}.get(policy.role, "robots.txt")
    if policy.post_paths:
        return "requests that may POST"
    return {HTML: "pages", (): "link checks"}.get(policy.reads, "pages and files")


def kept(item: type) -> str:
    """An item type's fields, with the limits of those that hold long text."""
    names = []
    for field in fields(item)[1:]:
        limit = limit_of(item, field.name)
        is_long_text = limit and limit > 5000
        if limit != 0 and field.name != "run":
            names.append(
                f"`{field.name}`" + (f" ({limit:,} characters at most)" if is_long_text else "")
            )
    return ", ".join(names)


def _sentences(policy: Policy) -> Iterator[str]:
    yield _ROBOTS[policy.robots]
    is_asset = policy.role is Role.ASSET and not policy.gap_covers_assets
    rate = 1 / (ASSET_GAP if is_asset else policy.gap)
    pace = "one request a second" if rate == 1 else f"{rate:g} requests a second"
    yield f"Makes at most {pace} to a site{_CRAWL_DELAY[policy.crawl_delay]}."
    yield _REDIRECTS[policy.redirects]
    yield from (_BUSY[mode] for mode in policy.when_busy)
    if policy.post_paths:
        yield f"Uses POST only for paths that match `{policy.post_paths}`."
    yield from (_HEADERS.get(name, "") for name in policy.extra_headers)
    if policy.reads:
        size = f"{policy.max_bytes / MB:g} MB{' of HTML' * (policy.reads == HTML)}"
        yield f"Reads at most {size}, for at most {policy.max_seconds:g} seconds."
    else:
        yield "Reads no body."
    if policy.once_per:
        yield f"Asks about an address at most once in {policy.once_per.days} days."
    if policy.max_pages_per_site:
        yield f"Reads at most {policy.max_pages_per_site} pages of a site in a run."
    if policy.max_requests_per_site:
        yield f"Makes at most {policy.max_requests_per_site} requests to a site in a run."
    if policy.renders:
        rate = 1 / (policy.gap if policy.gap_covers_assets else ASSET_GAP)
        yield f"May load a page in a browser, with its scripts and data at {rate:g} a second."
    if not policy.ledger_query:
        yield "The address's query is not recorded."
