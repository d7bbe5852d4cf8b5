"""The morning's one message: what stops sales, got worse, was not read and was resolved."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sized
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from kodybot.errors import WrongCall
from kodybot.operations import verdicts
from kodybot.operations.alerts import ON_REQUEST
from kodybot.operations.alerts.queue import problem_at
from kodybot.operations.alerts.recipients import Reader
from kodybot.operations.alerts.sending import Entry, Letter, Sender, Taken, to_each
from kodybot.operations.alerts.wording import INDENT, MARKS, MOST_ALIKE, Wording, failed_run
from kodybot.operations.verdicts import Standing, State
from kodybot.services.messages import Line, NotDelivered, Span, inert
from kodybot.storage import alerts, registry, visits
from kodybot.storage.causes import Cause, rank
from kodybot.storage.clients import Client, Place, subject_of
from kodybot.storage.database import Database
from kodybot.storage.findings import LinkedFrom
from kodybot.storage.runs import Run
from kodybot.utils.terminal import sentence
from kodybot.utils.translation import N_
from kodybot.web.urls import path_of, redact

DAY = 86400

_MOST_PER_SITE = 5
_LATE_AFTER, _TOO_SOON = DAY + 2 * 3600, 3600
_NIGHTLY = {"store": "todas_night_watch", "advert": "kody_destination_check"}
_NO_WAY_TO_BUY = (
    *("buy-button-missing", "price-missing", "price-zero", "page-empty", "menu-missing"),
    *("nothing-in-stock", "stock-lost", "products-lost"),
)
_CLOSED = ("page-broken", "page-redirects")
_DOUBTS = {
    State.UNREAD: N_("Could not be read."),
    State.UNCONFIRMED: N_("Failed once, which is not yet confirmed."),
    State.PARTLY_READ: N_("Was only partly read."),
}


class Item(NamedTuple):
    standing: Standing
    cause: Cause
    case: Any

    @property
    def stops_sales(self) -> bool:
        case, entries = self.case, self.standing.entries
        is_key_page = path_of(case.url) in ("/", *(path for e in entries for path in e.pinned))
        cannot_buy = case.check in _NO_WAY_TO_BUY or (case.check in _CLOSED and is_key_page)
        return bool(case.severity == "critical" or (case.severity == "error" and cannot_buy))


class Morning:
    """All that a digest is made of, read once for all readers."""

    def __init__(
        self, database: Database, zone: ZoneInfo | None, only: Client | None = None
    ) -> None:
        self.database, self.zone, self.now = database, zone, database.now()
        with database.reading() as connection:
            found = verdicts.standings(connection, self.now, only.name if only else None)
            self.standings = verdicts.current(found)
            open_ = (case for each in found for cause in each.to_fix for case in cause.current)
            self.linked_from = LinkedFrom(connection, open_)
        self.by_client = verdicts.by_client(self.standings)


class Digest(Wording):
    def __init__(self, morning: Morning, reader: Reader, since: float) -> None:
        super().__init__(reader)
        self._morning, self._since = morning, since
        own = morning.by_client.get(reader.client, []) if reader.client else morning.standings
        self.sites = [each for each in own if _is_looked_at(each, since)]
        open_ = self._wanted((each, cause) for each in self.sites for cause in each.to_fix)
        self.stopping = [each for each in open_ if each.stops_sales]
        others = [each for each in open_ if not each.stops_sales]
        self.worse = [e._replace(case=news[0]) for e in others if (news := self._news(e.cause))]
        self.known = len(others) - len(self.worse)
        self.resolved = self._wanted(
            (each, cause) for each in self.sites for cause in each.resolved_since(since)
        )
        self.unread = [(each, said) for each in self.sites if (said := self._why_unread(each))]
        self.failed: list[Run] = []
        if not reader.client:
            with morning.database.reading() as connection:
                self.failed = alerts.failures(connection, since, morning.now)

    @property
    def has_news(self) -> bool:
        return any((self.stopping, self.worse, self.resolved, self.unread, self.failed))

    def written(self) -> Letter:
        whose = f" · {inert(self.reader.client.name)}" if self.reader.client else ""
        title = (
            self.gettext("Morning digest %(day)s", day=self._when(self._morning.now)[:10]) + whose
        )
        sites = self.ngettext("%(n)s site", "%(n)s sites", len(self.sites))
        period = self.gettext("since %(time)s", time=self._when(self._since))
        summary = self._summary()
        entries = [
            Entry([Span(title, "bold")], [[Span(f"{sites}, {period}: {summary}.")]]),
            *self._findings(self.gettext("Stops sales"), self.stopping),
            *self._findings(self.gettext("Got worse"), self.worse),
            *self._not_read(),
            *self._failed_runs(),
            *self._findings(self.gettext("Resolved"), self.resolved),
        ]
        if self.known:
            said = self.ngettext(
                "%(n)s earlier finding is still open.",
                "%(n)s earlier findings are still open.",
                self.known,
            )
            entries.append(Entry((), [[Span(said)]]))
        return Letter(f"{title}: {summary}", entries)

    def _summary(self) -> str:
        numbers = [len(each) for each in (self.stopping, self.worse, self.unread, self.resolved)]
        said = (
            self.ngettext("%(n)s stops sales", "%(n)s stop sales", numbers[0]),
            self.ngettext("%(n)s got worse", "%(n)s got worse", numbers[1]),
            self.ngettext("%(n)s not read", "%(n)s not read", numbers[2]),
            self.ngettext("%(n)s resolved", "%(n)s resolved", numbers[3]),
        )
        parts = [each for each, number in zip(said, numbers, strict=True) if number]
        parts += [f"{len(self.failed):,} of our runs failed"] * bool(self.failed)
        return ", ".join(parts) or self.gettext("nothing new")

    def _wanted(self, pairs: Iterable[tuple[Standing, Cause]]) -> list[Item]:
        """The worst first, and then those on the most pages."""
        wanted = (
            Item(*p, p[1].lead) for p in pairs if self.reader.wants(p[0].client, p[1].lead.severity)
        )
        return sorted(wanted, key=lambda each: (-rank(each.case), -len(each.cause.pages)))

    def _news(self, cause: Cause) -> list[Any]:
        return cause.news_among(case for case in cause.cases if case.first_seen >= self._since)

    def _findings(self, title: str, items: list[Item]) -> Iterator[Entry]:
        heading = _heading(title, items)
        totals = Counter(id(each.standing) for each in items)
        shown: Counter[int] = Counter()
        most = MOST_ALIKE if items is self.stopping or self.reader.client else _MOST_PER_SITE
        for standing, cause, case in items:
            shown[site := id(standing)] += 1
            if shown[site] > most:
                continue
            start = self._named("✅" if cause.ended else MARKS[case.severity], standing)
            lines: list[Line] = [
                [*start, Span(self.stored(case.message, 200) + self._remarks(cause))]
            ]
            lines += self._particulars(cause, case)
            if shown[site] == most < totals[site]:
                rest = self.ngettext(
                    "…and %(n)s more on this site.",
                    "…and %(n)s more on this site.",
                    totals[site] - most,
                )
                lines.append([Span(INDENT + rest)])
            yield Entry(heading, lines, [*start, Span(case.check)])

    def _particulars(self, cause: Cause, case: Any) -> list[Line]:
        if cause.ended:
            return self.details(cause, case)
        lines = self.details(cause, case, self._morning.linked_from(case)) + self.evidence(case)
        note = INDENT + self.gettext("Note: %(note)s", note=inert(cause.note, 500))
        return [*lines, [Span(note)]] if cause.note else lines

    def _remarks(self, cause: Cause) -> str:
        """The operator gets the number that `scrapy findings` takes."""
        remarks = [] if self.reader.client or cause.ended else [f"no. {cause.id}"]
        if not cause.ended and cause.began < self._since:
            remarks.append(self.gettext("since %(time)s", time=self._when(cause.began)[:10]))
        if not cause.ended and cause.acknowledged_at:
            remarks.append(self.gettext("acknowledged"))
        return f" ({', '.join(remarks)})" if remarks else ""

    def _why_unread(self, standing: Standing) -> str:
        doubt = _DOUBTS.get(standing.doubt or State.FINE)
        if doubt and (standing.doubted_at or 0) >= self._since:
            troubled = (each for each in standing.unread if each.state != visits.LEFT)
            visit = max(troubled, key=lambda each: (each.state == visits.UNREAD, each.at))
            reason = self.stored(sentence(visit.reason), 200) if visit.reason else ""
            return f"{self.gettext(doubt)} {reason}{_where(visit.url)}".strip()
        return next(filter(None, (self._why_late(standing, e) for e in standing.entries)), "")

    def _why_late(self, standing: Standing, entry: registry.Entry) -> str:
        """A night on which nothing ran must not pass for a quiet one."""
        now = self._morning.now
        if entry.role not in _NIGHTLY or entry.status == "off":
            return ""
        if entry.trial_is_over(now):
            is_news = not entry.trial_is_over(self._since)
            return self.gettext("The trial is over, so the watch has stopped.") if is_news else ""
        key = (_NIGHTLY[entry.role], redact(entry.url))
        last = max((v.at for v in standing.visits if (v.task, v.url) == key), default=None)
        if not last:
            return self.gettext("Has not been checked yet.") + _where(entry.url)
        said = self.gettext("Has not been checked since %(time)s.", time=self._when(last))
        return said + _where(entry.url) if last < now - _LATE_AFTER else ""

    def _not_read(self) -> Iterator[Entry]:
        heading = _heading(self.gettext("Not read"), self.unread)
        for standing, said in self.unread:
            start = self._named("⚪", standing)
            yield Entry(heading, [[*start, Span(said)]], start)

    def _failed_runs(self) -> Iterator[Entry]:
        heading = _heading("Failed runs", self.failed)
        latest = {run.task: run for run in self.failed}
        return (failed_run(run, heading) for run in latest.values())

    def _named(self, mark: str, standing: Standing) -> list[Span]:
        owner = self.owner(Place(standing.site, standing.client))
        return [Span(f"{mark} "), Span(inert(standing.site), "bold"), Span(f"{owner}: ")]

    def _when(self, moment: float) -> str:
        return f"{datetime.fromtimestamp(moment, self._morning.zone):%Y-%m-%d %H:%M}"


def _heading(title: str, listed: Sized) -> Line:
    return [Span(f"{title} ({len(listed)})", "bold")]


def _where(url: str) -> str:
    """For after what is said of a site, if that is about one of its pages."""
    return "" if url == subject_of(url) else f" ({inert(path_of(url), 80)})"


def _is_looked_at(standing: Standing, since: float) -> bool:
    """Not so a store whose watch is off, or a site that was read once, long ago."""
    is_watched = (e.status != "off" and not e.trial_is_over(since) for e in standing.entries)
    moments = (*(v.at for v in standing.visits), *(c.last_seen for c in standing.cases))
    return any(is_watched) or max(moments, default=0) >= since


class Sent(NamedTuple):
    digests: int
    problem: str = ""


def send(morning: Morning, readers: dict[str, list[Reader]], since: float | None) -> list[Sent]:
    """Each covers the time since the last one that arrived there, so a lost one loses nothing."""
    database, deadline = morning.database, time.monotonic() + ON_REQUEST

    def note(channel: str, moment: float) -> None:
        with database.writing(channel) as tx:
            alerts.move_on(tx, channel, moment)

    def send_one(sender: Sender, channel: str, reader: Reader) -> bool:
        with database.reading() as connection:
            last = alerts.since(connection, [channel]).get(channel)
        # Another machine has the same crontab.
        if not since and last and abs(morning.now - last) < _TOO_SOON:
            return False
        start = since or max(last or morning.now - DAY, morning.now - alerts.LOOK_BACK)
        if not last:
            note(channel, start)
        digest = Digest(morning, reader, start)
        # To the operator, a quiet night must not look like a broken machine.
        if is_due := digest.has_news or bool(digest.sites and not reader.client):
            list(sender.send(digest.written()))
        if sender.refusal:
            raise sender.refusal
        note(channel, morning.now)
        return is_due

    def send_to(destination: str) -> Sent:
        sender, sent = Sender(database, destination, deadline, "digest"), 0
        try:
            with sender.turn():
                for reader in readers[destination]:
                    whose = reader.client.name if reader.client else ""
                    sent += send_one(sender, f"digest {destination} {whose}", reader)
        except (NotDelivered, WrongCall) as error:
            return Sent(sent, problem_at(destination, error))
        except Taken:
            pass
        return Sent(sent)

    return to_each(readers, send_to)
