"""Alerts in words, in the language of their reader."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from kodybot.items.findings import ADVICE
from kodybot.operations.alerts.recipients import Reader
from kodybot.operations.alerts.sending import Entry, Letter
from kodybot.services.messages import Line, Span, inert
from kodybot.storage.alerts import FAILED, NEW, Key
from kodybot.storage.causes import Cause, rank
from kodybot.storage.clients import Place
from kodybot.storage.runs import Run
from kodybot.utils.phrases import translate
from kodybot.utils.terminal import count
from kodybot.utils.times import minute
from kodybot.utils.translation import N_, translations
from kodybot.web.urls import authority_of, redact, site_of

MOST_ALIKE = 10
"""Findings of one check on one site that are listed. The rest are counted."""
MARKS = {"critical": "🚨", "error": "🔴", "warning": "🟠", ADVICE: "🔵"}
INDENT = " " * 6

_MARKUP_IN_ADDRESS = str.maketrans({char: f"%{ord(char):02X}" for char in "@|*`()<>"})
_ENDINGS = {"failed": "failed", "stopped": "was stopped", "died": "died without a word"}
_NEW = {
    "critical": N_("New critical"),
    "error": N_("New error"),
    "warning": N_("New warning"),
    ADVICE: N_("New advice"),
}


class Alert(NamedTuple):
    """One for a cause, however many pages it is on and however many tasks have seen it."""

    event: str
    keys: list[Key]
    about: Any
    """A `Cause`, or a `Run`."""
    case: Any = None
    """The row of `findings` to show."""
    place: Place | None = None
    linked_from: Sequence[str] = ()


class Wording:
    def __init__(self, reader: Reader) -> None:
        self.reader, self._words = reader, translations("alerts", reader.language)

    def gettext(self, message: str, **values: object) -> str:
        return self._words.gettext(message) % values

    def ngettext(self, one: str, many: str, number: int) -> str:
        figure = translate(f"{number:,}", self.reader.language)
        return self._words.ngettext(one, many, number) % {"n": figure}

    def stored(self, text: str, longest: int = 300) -> str:
        """A message, some evidence or a reason, which may quote a page."""
        return inert(translate(text, self.reader.language), longest)

    def letter(self, alerts: list[Alert]) -> Letter:
        """Failed runs first, then the sites, those with the worst news first."""
        failed = [alert for alert in alerts if alert.event == FAILED]
        heading = [Span(heading_of_failed := count(len(failed), "failed run"), "bold")]
        entries = [failed_run(each.about, heading)._replace(keys=each.keys) for each in failed]
        places: dict[Any, list[Alert]] = {}
        for alert in sorted((each for each in alerts if each.event != FAILED), key=_order):
            places.setdefault(alert.place, []).append(alert)
        for place, own in places.items():
            site = Span(authority_of(own[0].case.subject), "bold")
            heading = [site, Span(f"{self.owner(place)}: {self._totals(own)}")]
            for _, alike in groupby(own, lambda alert: _order(alert)[:3]):
                entries += self._listed(heading, list(alike))
        subject = heading_of_failed if failed else self._subject(min(alerts, key=_order))
        more = len(alerts) - max(len(failed), 1)
        return Letter(f"{subject} (+{more})" if more else subject, entries)

    def test(self) -> str:
        return self.gettext("This is a test. Alerts will arrive here.")

    def owner(self, place: Place) -> str:
        """For after the site's name. A client knows its own."""
        name = place.client.name
        return "" if self.reader.client or name == place.site else f" ({inert(name)})"

    def details(self, cause: Cause, case: Any, linked_from: Sequence[str] = ()) -> list[Line]:
        lines: list[Line] = [[Span(INDENT), *self._pages(case, case.url, len(cause.pages))]]
        if linked_from:
            on = Span(INDENT + self.gettext("On") + " ")
            lines.append([on, *self._pages(case, linked_from[0], len(linked_from))])
        return lines

    def evidence(self, case: Any) -> list[Line]:
        return [[Span(INDENT + self.stored(case.evidence))]] if case.evidence else []

    def _more_alike(self, number: int) -> Line:
        said = self.ngettext(
            "…and %(n)s more like these, in the site's report.",
            "…and %(n)s more like these, in the site's report.",
            number,
        )
        return [Span(INDENT + said)]

    def _start(self, alert: Alert) -> str:
        if alert.event != NEW:
            return "✅ " + self.gettext("Resolved")
        return f"{MARKS[alert.case.severity]} {self.gettext(_NEW[alert.case.severity])}"

    def _subject(self, alert: Alert) -> str:
        site = authority_of(alert.case.subject)
        return f"{self._start(alert)}, {site}: {self.stored(alert.case.message, 120)}"

    def _totals(self, alerts: list[Alert]) -> str:
        totals = Counter(ADVICE if each.about.is_advice else each.event for each in alerts)
        return ", ".join(
            self.ngettext("%(n)s new", "%(n)s new", number)
            if name == NEW
            else self.ngettext("%(n)s advice", "%(n)s advice", number)
            if name == ADVICE
            else self.ngettext("%(n)s resolved", "%(n)s resolved", number)
            for name, number in totals.items()
        )

    def _listed(self, heading: Line, alike: list[Alert]) -> Iterator[Entry]:
        for alert in alike[:MOST_ALIKE]:
            event, keys, cause, case, _, linked_from = alert
            start, lines = self._start(alert), self.details(cause, case, linked_from)
            first = f"{start}: {self.stored(case.message, 200)} ({case.check})"
            if event == NEW:
                first += "" if self.reader.client else f" no. {cause.id}"
                lines += self.evidence(case)
            yield Entry(heading, [[Span(first)], *lines], [Span(f"{start}: {case.check}")], keys, 1)
        if rest := alike[MOST_ALIKE:]:
            keys = [key for alert in rest for key in alert.keys]
            yield Entry(heading, [self._more_alike(len(rest))], (), keys, len(rest))

    def _pages(self, case: Any, first: str, number: int) -> Line:
        """Only a page on the site itself may become a link."""
        link = (url := redact(first)).translate(_MARKUP_IN_ADDRESS)
        is_safe = len(link) <= 500 and site_of(url) == case.site
        others = self.ngettext("and %(n)s other page", "and %(n)s other pages", number - 1)
        shown = Span(link, "link") if is_safe else Span(inert(url, 150))
        return [shown, Span(f" {others}")] if number > 1 else [shown]


def failed_run(run: Run, heading: Line) -> Entry:
    """Only the operator hears of it, so it is in English."""
    bare = f"❌ {run.task} {_ENDINGS[run.state]}"
    said = f"{bare} on {inert(run.machine)} (started {minute(run.started_at)})"
    said += f": {inert(run.error)}" if run.error else ""
    return Entry(heading, [[Span(said)]], [Span(bare)], alerts=1)


def _order(alert: Alert) -> tuple[bool, int, str, str]:
    return alert.event != NEW, -rank(alert.case), alert.case.check, alert.case.url
