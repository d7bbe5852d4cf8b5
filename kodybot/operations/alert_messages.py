"""Alerts as a few chat messages, in Slack's markup."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from kodybot.items.findings import ADVICE
from kodybot.storage.alerts import FAILED, NEW, Alert, Key
from kodybot.storage.causes import rank
from kodybot.utils.terminal import count, plain
from kodybot.utils.times import minute
from kodybot.web.urls import authority_of, redact, site_of

LONGEST = 4000
"""Characters. Slack splits a longer message."""
MOST_ALIKE = 10
"""Findings of one check on one site that are listed. The rest are counted."""

_JOINER = "\u2060"
# Chat services make mentions and links of bare text too. An invisible character breaks them.
_LIVE = re.compile(
    r"(?<=@)|(?<=:)(?=//)|(?<=\])(?=\()|(?<=(?<!\w)#)(?=\w)"
    r"|(?<=\w\.)(?=[^\W\d_]{2})(?!(?:txt|xml|json|js|css|html|liquid)\b)"
)
_MARKUP_IN_ADDRESS = str.maketrans({char: f"%{ord(char):02X}" for char in "@|*`()<>"})
_MARKS = {"critical": "🚨", "error": "🔴", "warning": "🟠", "info": "🔵"}
_ENDINGS = {"failed": "failed", "stopped": "was stopped", "died": "died without a word"}


class Message(NamedTuple):
    text: str
    keys: list[Key]
    alerts: int


def inert(text: str, longest: int = 300) -> str:
    """Text from a page, on one line, that can neither mention anyone nor link anywhere."""
    text = plain(text if len(text) <= longest else f"{text[: longest - 1]}…")
    return html.escape(_LIVE.sub(_JOINER, text), quote=False)


def messages(alerts: list[Alert]) -> Iterator[Message]:
    """Failed runs first, then the sites, those with the worst news first."""
    text, heading_shown, number = "", None, 0
    keys: list[Key] = []
    for heading, entry in _entries(alerts):
        if text and len(text) + len(heading) + len(entry.text) + 3 > LONGEST:
            yield Message(text.strip(), keys, number)
            text, keys, heading_shown, number = "", [], None, 0
        if heading != heading_shown:
            text += f"\n\n{heading}"
        text, heading_shown = f"{text}\n{entry.text}", heading
        keys += entry.keys
        number += entry.alerts
    if keys:
        yield Message(text.strip(), keys, number)


def _entries(alerts: list[Alert]) -> Iterator[tuple[str, Message]]:
    failed = [alert for alert in alerts if alert.event == FAILED]
    for alert in failed:
        run = alert.about
        said = f"❌ {run.task} {_ENDINGS[run.state]} on {inert(run.machine)}"
        said += f" (started {minute(run.started_at)}){f': {inert(run.error)}' if run.error else ''}"
        yield f"*{count(len(failed), 'failed run')}*", Message(said, alert.keys, 1)
    clients: dict[str, list[Alert]] = {}
    for alert in sorted((each for each in alerts if each.event != FAILED), key=_order):
        clients.setdefault(alert.client, []).append(alert)
    for own in clients.values():
        totals = Counter("advice" if each.about.is_advice else each.event for each in own)
        said = ", ".join(f"{number:,} {name}" for name, number in totals.items())
        heading = f"*{_escaped(authority_of(own[0].case.subject))}*: {said}"
        for _, alike in groupby(own, lambda alert: _order(alert)[:3]):
            yield from ((heading, entry) for entry in _listed(list(alike)))


def _order(alert: Alert) -> tuple[bool, int, str, str]:
    return alert.event != NEW, -rank(alert.case), alert.case.check, alert.case.url


def _listed(alike: list[Alert]) -> Iterator[Message]:
    for event, keys, cause, case, _, pages in alike[:MOST_ALIKE]:
        said = f"{inert(case.message, 200)} ({case.check})"
        said += f"\n      {_pages(case, case.url, len(cause.pages))}"
        if pages:
            said += f"\n      On {_pages(case, pages[0], len(pages))}"
        if event == NEW:
            evidence = f"\n      {inert(case.evidence)}" if case.evidence else ""
            kind = "advice" if case.severity == ADVICE else case.severity
            said = f"{_MARKS[case.severity]} New {kind}: {said}{evidence}"
        else:
            said = f"✅ Resolved: {said}"
        yield Message(said, keys, 1)
    if rest := alike[MOST_ALIKE:]:
        said = f"      …and {len(rest):,} more like these, in the site's report."
        yield Message(said, [key for alert in rest for key in alert.keys], len(rest))


def _pages(case: Any, first: str, number: int) -> str:
    """Only a page on the site itself may become a link."""
    url = redact(first)
    link = _escaped(url.translate(_MARKUP_IN_ADDRESS))
    shown = link if len(link) <= 500 and site_of(url) == case.site else inert(url, 150)
    return f"{shown} and {count(number - 1, 'other page')}" if number > 1 else shown


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)
