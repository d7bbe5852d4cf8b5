"""Reads pages of one kind as a customer would, and holds each against its last healthy night.

What is kept of a page is one word for each need, under a digest of its name: never its text.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar

from scrapy.http import Response

from kodybot.errors import Unread
from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.tasks.checks import Report
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.customers import NEED_NAMES, Need, Sight
from kodybot.todas.checks.pages import noindex, theme_error
from kodybot.todas.checks.prices import THE_PAGE, Statement
from kodybot.todas.dead_ends import leads_to, refresh_target
from kodybot.todas.steps.in_browser import in_browser
from kodybot.todas.store_notes import digest
from kodybot.todas.view import View
from kodybot.utils.phrases import phrase
from kodybot.web.urls import path_of, redact, site_of

SHOWN, DRAWN, NEVER = "shown", "drawn", "never"
"""A need was met in the HTML; by a script; or has never been, in a way that may be meant."""

_MOST_RENDERS, _MOST_UNANSWERED = 2, 3


@dataclass
class Reading:
    sight: Sight
    report: Report
    """What the checks of single pages found. It counts once the reading is final."""
    statements: list[Statement] = field(default_factory=list)
    scripts_matter: bool = False
    """What it lacks may appear once its scripts have run."""
    drawn: set[Need] = field(default_factory=set)

    @property
    def url(self) -> str:
        return self.sight.url


class Round(ABC):
    role: ClassVar[Role]

    def __init__(self, audit: StoreAudit) -> None:
        self.audit, self._note = audit, f"{self.role} pages"
        self.known: dict[str, dict[Need, str]] = dict(audit.notes.get(self._note, {}))

    @abstractmethod
    async def judge(self, reading: Reading, page: ShopPage) -> None:
        """Notes in the reading what the page has and lacks."""

    async def fetch(self, url: str) -> Response | None:
        return await self.audit.get(url, address=self.audit.market.pinned(url))

    async def open(self, reading: Reading, response: Response) -> ShopPage | None:
        return self.audit.read(reading.url, response, self.role)

    async def compare(self, readings: list[Reading]) -> None:  # noqa: B027
        """What needs all the readings at once."""

    async def before_second_look(self) -> None:
        await self.audit.pause()

    def key(self, url: str) -> str:
        return digest(path_of(url).rstrip("/").rpartition("/")[2])

    def before(self, url: str) -> dict[Need, str]:
        return self.known.get(self.key(url), {})

    async def run(self, urls: list[str]) -> None:
        readings = await self._read_all(urls)
        if doubted := [url for url, reading in readings.items() if self._is_news(reading)]:
            await self.before_second_look()
            readings |= await self._read_all(doubted)
        await self._ask_browser(readings)
        for reading in readings.values():
            self._conclude(reading, list(readings.values()))
        self.audit.notes[self._note] = self.known

    def view(self, reading: Reading, page: ShopPage) -> View | None:
        """None if the page only sends the visitor on."""
        target = refresh_target(page)
        is_away = target and (
            site_of(target) != site_of(page.final_url)
            or (self.role != "home" and self.key(target) != self.key(page.final_url))
        )
        if not reading.sight.note("address", leads_to(target) if target and is_away else ""):
            return None
        view = View(page.document, self.audit.frame)
        reading.scripts_matter = view.has_scripts
        return view

    async def _read_all(self, urls: list[str]) -> dict[str, Reading]:
        audit, readings, unanswered = self.audit, {}, 0
        for url in dict.fromkeys(urls):
            with audit.apart() as report:
                readings[url] = reading = Reading(Sight(url, self.role), report)
                is_answered = await self._read(reading)
            # Each may take half a minute, twice.
            unanswered = unanswered + 1 if url in audit.failures and not is_answered else 0
            if unanswered == _MOST_UNANSWERED:
                break
        await self.compare(list(readings.values()))
        return readings

    async def _read(self, reading: Reading) -> bool:
        """By itself, so that no page stays in memory while the next is waited for."""
        if not (response := await self.fetch(reading.url)):
            self._note_no_answer(reading)
        elif (page := await self.open(reading, response)) and self.audit.report.wants(Sight):
            await self.judge(reading, page)
        return bool(response)

    def _note_no_answer(self, reading: Reading) -> None:
        self.audit.examine_failure(reading.url, self.role)
        if reading.url in self.audit.locked:
            reading.sight.note("address", "It leads to a login or a password form.")
            reading.sight.excuses["address"] = None

    def _trial(self, reading: Reading) -> Report:
        with self.audit.apart() as report:
            report.merge(reading.report)
            for statement in reading.statements:
                report.examine(statement)
        return report

    def _is_news(self, reading: Reading) -> bool:
        report, before = self._trial(reading), self.before(reading.url)
        lacks = {n: e for n, e in reading.sight.lacks.items() if before.get(n, SHOWN) == SHOWN}
        report.examine(replace(reading.sight, lacks=lacks, excuses={}))
        return reading.url not in self.audit.failures and self.audit.is_news(report)

    async def _ask_browser(self, readings: dict[str, Reading]) -> None:
        """A script may draw what the HTML lacks. Pages of one template follow the first few."""
        suspects = [each for each in readings.values() if self._may_be_drawn(each)]
        flagged = {finding.url for finding in self.audit.earlier}
        suspects.sort(key=lambda each: each.url not in flagged)
        outcomes, reason = [], phrase("the browser was not asked about it")
        for reading in suspects[:_MOST_RENDERS]:
            try:
                readings[reading.url] = rendered = await self._render(reading)
            except Unread as unread:
                reason = unread.reason
                break
            outcomes.append(not self._is_wanting(rendered))
        for reading in suspects[len(outcomes) :]:
            sight, before = reading.sight, self.before(reading.url)
            if outcomes and all(outcomes):
                reading.statements = [s for s in reading.statements if s.about != THE_PAGE]
                reading.drawn, sight.lacks = set(sight.lacks), {}
                sight.meets |= reading.drawn
            elif unknown := [need for need in sight.lacks if before.get(need) != SHOWN]:
                sight.lacks = {n: e for n, e in sight.lacks.items() if n not in unknown}
                if not outcomes:
                    need = NEED_NAMES[unknown[0]]
                    self.audit.skip(reading.url, f"scripts may draw its {need}, and {reason}")

    def _may_be_drawn(self, reading: Reading) -> bool:
        before, sight = self.before(reading.url), reading.sight
        is_usual = sight.lacks and all(before.get(need) == NEVER for need in sight.lacks)
        return reading.scripts_matter and not is_usual and self._is_wanting(reading)

    def _is_wanting(self, reading: Reading) -> bool:
        found = self._trial(reading).found
        return bool(reading.sight.lacks) or any(each.about == THE_PAGE for each in found)

    async def _render(self, reading: Reading) -> Reading:
        audit = self.audit
        page, not_loaded = await in_browser(audit, reading.url)
        again = Reading(Sight(reading.url, self.role), reading.report)
        await self.judge(again, ShopPage(reading.url, page, role=self.role))
        await self.compare([again])
        # A theme draws prices and buttons from the store's own host, but an app may draw a grid.
        missed = [u for u in not_loaded if audit.owns(u) or "products" in again.sight.lacks]
        if missed and self._is_wanting(again):
            raise Unread(f"{redact(missed[0])} was not loaded")
        again.drawn = again.sight.meets - reading.sight.meets
        return again

    def _conclude(self, reading: Reading, all_readings: list[Reading]) -> None:
        sight, report, before = reading.sight, self._trial(reading), self.before(reading.url)
        now = {need: DRAWN if need in reading.drawn else SHOWN for need in sight.meets}
        # A re-check does not read the pages that showed it not to be meant.
        was_unexcused = self.audit.task.is_partial and any(
            (case.url, case.about, case.severity) == (reading.url, "", "error")
            for case in self.audit.earlier
        )
        for need in sight.lacks.keys() & sight.excuses:
            peers = [r.sight for r in all_readings if need in (*r.sight.lacks, *r.sight.meets)]
            is_widespread = was_unexcused or _are_most([need in peer.lacks for peer in peers])
            if before.get(need) == NEVER or not (need in before or is_widespread):
                now[need] = NEVER
            else:
                del sight.excuses[need]
        if now:
            self.known[self.key(reading.url)] = before | now
        _blame_theme_error(all_readings, report)
        if not _are_most([noindex.id in _checks(each.report) for each in all_readings]):
            self._allow_hiding(reading.url, report)
        report.examine(sight)
        self.audit.report.merge(report)

    def _allow_hiding(self, url: str, report: Report) -> None:
        """Shopify's way to hide one page from search also takes it out of the sitemap."""
        if self.role != "home" and self.audit.mapped and url not in self.audit.mapped:
            report.found = [
                replace(each, severity="info") if each.check == noindex.id else each
                for each in report.found
            ]


def _blame_theme_error(readings: list[Reading], report: Report) -> None:
    """An error that stands where the price was is the same fault as the missing price."""
    for finding in [each for each in report.found if each.check == theme_error.id]:
        quoted = finding.evidence.strip("“”")[:60]
        if any(quoted in said for each in readings for said in each.sight.lacks.values()):
            report.found.remove(finding)


def _are_most(flags: list[bool]) -> bool:
    return sum(flags) >= 2 and sum(flags) * 2 > len(flags)


def _checks(report: Report) -> set[str]:
    return {finding.check for finding in report.found}
