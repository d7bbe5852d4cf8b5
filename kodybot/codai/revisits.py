"""What a visit leaves in the frontier: when the address is due again, and what is known of it."""

from dataclasses import dataclass, field

from kodybot.codai import failures
from kodybot.codai.failures import DAY, HOUR
from kodybot.codai.frontier import Entry, Found
from kodybot.errors import Ending, Excluded, NotSent, RobotsDisallowed, Unread
from kodybot.storage.blocks import Blocked
from kodybot.web.private_paths import DoesSomething
from kodybot.web.responses import BUSY
from kodybot.web.urls import path_of, redact

SHORTEST, FIRST, LONGEST = HOUR, DAY, 30 * DAY
LASTING = (RobotsDisallowed, Excluded, Blocked, DoesSomething)
"""The reasons that take a page out of the index."""


@dataclass
class RedirectChain:
    """One visit: the address that was taken, then each one that it redirected to."""

    entries: list[Entry]
    named: bool
    objection: str | None = None
    """Why the last address is read for its links alone."""
    validators: tuple[str | None, str | None] = (None, None)
    unchanged: bool = False
    canonical: str | None = None
    digest: int | None = None
    copy_of: str | None = None
    redirects_to: str | None = None
    """Where the last address leads, if that is crawled in its own right."""
    has_content: bool = False
    links: list[str] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)


def outcomes(chain: RedirectChain, unread: Unread | None, now: float) -> list[tuple[Entry, Entry]]:
    """Each entry of the chain, before and after."""
    if unread and not isinstance(unread, LASTING):
        # A redirect to an error page is as passing as the error.
        return [(entry, _failed(entry, unread, now)) for entry in chain.entries]
    *hops, last = chain.entries
    targets = (redact(entry.url) for entry in chain.entries[1:])
    after = [
        _visited(hop, now, None, reason=f"it redirects to {target}")._replace(redirects_to=target)
        for hop, target in zip(hops, targets, strict=True)
    ]
    if chain.unchanged and not unread:
        final = _visited(last, now, last.digest, last.copy_of, last.reason)
    else:
        final = _visited(last, now, chain.digest, chain.copy_of, unread.reason if unread else None)
    etag, last_modified = chain.validators
    final = final._replace(etag=etag, last_modified=last_modified, redirects_to=chain.redirects_to)
    if isinstance(unread, RobotsDisallowed):
        # Looking again costs the site nothing.
        final = final._replace(revisit_in=None, due_at=now + FIRST)
    return list(zip(chain.entries, (*after, final), strict=True))


def next_interval(last: float | None, changed: bool) -> float:
    """Halved by a change and doubled by none, so it settles near the page's own rhythm."""
    if last is None:
        return FIRST
    return max(SHORTEST, last / 2) if changed else min(LONGEST, last * 2)


def _visited(
    entry: Entry,
    now: float,
    digest: int | None,
    copy_of: str | None = None,
    reason: str | None = None,
) -> Entry:
    interval = next_interval(entry.revisit_in, digest != entry.digest)
    if entry.is_sitemap or path_of(entry.url) == "/":
        # New pages show up here first, without the text having to change.
        interval = min(interval, DAY)
    return Entry(
        entry.id,
        entry.url,
        entry.site,
        entry.is_sitemap,
        entry.depth,
        due_at=now + interval,
        visited_at=now,
        revisit_in=interval,
        digest=digest,
        copy_of=copy_of,
        reason=reason,
    )


def _failed(entry: Entry, unread: Unread, now: float) -> Entry:
    """A passing failure changes nothing but when the page is tried again."""
    has_answered = entry.digest or entry.conditions
    entry = entry._replace(
        due_at=now,
        held_until=None,
        visited_at=entry.visited_at or now,
        reason=entry.reason if has_answered else unread.reason,
    )
    if failures.counts(unread):
        streak = entry.streak.at(now)
        entry = entry._replace(due_at=streak.retry_at, **streak._asdict())
        if streak.is_too_long:
            entry = entry._replace(reason=unread.reason, digest=None, etag=None, last_modified=None)
    if isinstance(unread, NotSent) or unread.ending is Ending.WE_FAILED:
        return entry
    # After a busy answer it is the site's rest that holds the page back.
    soon = unread.status in BUSY and not entry.failures
    pause = 0 if soon else min(LONGEST, HOUR * 2 ** min(entry.failures, 10))
    return entry._replace(due_at=now + pause, failures=entry.failures + 1)
