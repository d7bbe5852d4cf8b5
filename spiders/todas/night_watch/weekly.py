"""What the night watch does one night a week: dead links, and script errors in a browser."""

from datetime import date

from scrapy.http import Response

from kodybot.browser.rendering import render
from kodybot.errors import Unread
from kodybot.policy import NO_BODY
from kodybot.storage.pauses import night_of
from kodybot.tasks.link_status import Link, link_dead
from kodybot.todas.audit import AUDIT, StoreAudit
from kodybot.todas.checks.store import ScriptRun
from kodybot.web import responses
from kodybot.web.private_paths import is_private
from kodybot.web.urls import path_of, redact

LINKS = AUDIT.but(word="Nattvakt", reads=NO_BODY)
MOST_LINKS = 50

_NOTE = "weekly night"


class WeeklyNights:
    """Gives each store one night a week. A large fleet's are spread over the nights."""

    def __init__(self, stores: int) -> None:
        # Sixths, not sevenths, so that a missed night is caught up with.
        self._places = max(10, -(-stores // 6))

    def claim(self, audit: StoreAudit) -> bool:
        tonight, last = night_of(audit.task.runtime.now()), audit.notes.get(_NOTE)
        if last == tonight:
            return True
        is_due = not last or abs(date.fromisoformat(tonight) - date.fromisoformat(last)).days >= 7
        self._places -= is_due
        return is_due and self._places >= 0


def note_weekly_night(audit: StoreAudit) -> None:
    audit.notes[_NOTE] = night_of(audit.task.runtime.now())


async def try_links(audit: StoreAudit, most: int = MOST_LINKS) -> None:
    """Links that were dead last time, and then the next of the others."""
    before: dict[str, str] = audit.notes.get("dead links", {})
    for source in dict.fromkeys(before.values()):
        if source not in audit.statuses:
            await audit.page(source)
    dead = {url: source for url, source in before.items() if not audit.has_read([source])}
    for url in before.keys() - dead.keys() - audit.links.keys():
        audit.report.close(url, [link_dead])
    reported = {finding.url for finding in audit.report.found}
    links = [u for u in audit.links if not is_private(u) and u not in reported and redact(u) == u]
    fresh = [url for url in links if url not in audit.statuses and url not in before]
    known = [url for url in links if url in audit.statuses or url in before]
    for url in (*known, *audit.next_of("links", fresh, most)):
        if url in audit.statuses or await audit.get(url, LINKS):
            audit.examine(Link(url, audit.statuses[url], path_of(audit.links[url])))
        if audit.statuses.get(url, 404 if url in before else 0) in responses.GONE:
            dead[url] = audit.links[url]
    audit.notes["dead links"] = dict(list(dead.items())[: MOST_LINKS * 2])


async def try_scripts(audit: StoreAudit, home: Response) -> None:
    url = audit.store.url
    try:
        audit.require_not_refused(url)
        rendered = await render(audit.task, home, own_hosts=audit.store.own_hosts)
    except Unread as unread:
        audit.skip(url, f"its scripts were not tried: {unread.reason}")
        return
    # A script that we did not load may be what the failing one needed.
    missing = [each for each in rendered.not_loaded if each.partition("?")[0].endswith("js")]
    errors = [e for e in rendered.script_errors if not (missing and _needs_another(e))]
    if errors or not rendered.script_errors:
        audit.examine(ScriptRun(url, errors))
    else:
        audit.skip(url, f"its script errors may come from {missing[0]}, which was not loaded")


def _needs_another(error: str) -> bool:
    return error.startswith(("ReferenceError", "TypeError"))
