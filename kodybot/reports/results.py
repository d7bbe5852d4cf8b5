"""A client's links, adverts and the like, as lists. Each line's state is its standing's."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kodybot.operations.verdicts import Standing, State
from kodybot.storage import visits
from kodybot.storage.causes import Cause
from kodybot.utils.phrases import phrase
from kodybot.utils.translation import N_
from kodybot.web.urls import redact

_TONES = {State.PROBLEM: "error", State.UNREAD: "unknown", State.FINE: "good"}
_ORDER = ("error", "warning", "unknown", "good")
_WITH_FAULTS = "kody", "link-dead"
_NOT_READ = N_("not read")

Item = dict[str, Any]


class Line(NamedTuple):
    url: str
    at: float
    tone: str
    label: str
    notes: list[str]
    found_on: list[str]
    note: str = ""
    """The agency's."""


class Section(NamedTuple):
    task: str
    about: str
    lines: list[Line]


class DeadLinks(NamedTuple):
    asked: int
    dead: int
    lines: list[Line]


class Wording(NamedTuple):
    label: str
    notes: list[str | None]
    needs_a_look: bool = False


def is_dead_link(cause: Cause) -> bool:
    """A review's. There can be hundreds, so they get a list and not a card each."""
    return (cause.lead.bot, cause.lead.check) == _WITH_FAULTS


def places(links: list[Any]) -> dict[str, list[str]]:
    """The client's pages that each link stands on."""
    pages: dict[str, list[str]] = {}
    for link in links:
        pages.setdefault(redact(link.url), []).extend(filter(None, [link.page]))
    return pages


def dead_links(sites: list[Standing], links: list[Any]) -> DeadLinks:
    pages = places(links)
    causes = [cause for site in sites for cause in site.to_fix if is_dead_link(cause)]
    lines = [
        Line(url, c.last_seen, "error", N_("dead"), [c.lead.evidence], pages.get(url, []), c.note)
        for url, c in sorted({cause.lead.url: cause for cause in causes}.items())
    ]
    asked = {link.url: link.verdict for link in links if link.verdict}
    return DeadLinks(len(asked), list(asked.values()).count("dead"), lines)


def unconfirmed(sites: list[Standing], links: list[Any]) -> list[Line]:
    """Failures that were seen once, and links that gave no clear answer."""
    pages, label = places(links), State.UNCONFIRMED.value
    unknown = {redact(link.url): link for link in links if link.verdict == "unknown"}
    return [
        *(
            Line(visit.url, visit.at, "warning", label, [visit.reason], [])
            for site in sites
            for visit in site.unconfirmed
        ),
        *(
            Line(url, link.checked_at, "unknown", label, [link.reason], pages[url])
            for url, link in sorted(unknown.items())
        ),
    ]


def unread(sites: list[Standing], by_choice: bool) -> list[Line]:
    """Where a visit did not get in at all, the rest of its addresses tell nothing more."""
    own = [each for site in sites for each in site.unread if each.failure != visits.UNCONFIRMED]
    shut = {(each.subject, each.task) for each in own if each.state == visits.UNREAD}
    others = (v for v in own if v.state == visits.UNREAD or (v.subject, v.task) not in shut)
    last = {visit.url: visit for visit in others if visit.task not in _LISTED}
    return [
        Line(url, visit.at, "unknown", _NOT_READ, [visit.reason], [])
        for url, visit in sorted(last.items())
        if (visit.state == visits.LEFT) == by_choice
    ]


def sections(sites: list[Standing], rows: list[Any]) -> Iterator[Section]:
    """`rows` are stored results, oldest first. Each section has the worst first."""
    items = {(row.task, redact(row.url)): row for row in rows}
    for task, (about, word) in _LISTED.items():
        lines = [
            _line(site, visit, items.get((task, visit.url)), word)
            for site in sites
            for visit in site.visits
            if visit.task == task and visit.state != visits.TROUBLED
        ]
        if lines:
            ordered = sorted(lines, key=lambda line: (_ORDER.index(line.tone), line.url))
            yield Section(task, about, ordered)


def ai_access(sites: list[Standing], rows: list[Any]) -> list[Any]:
    checked = {v.url for site in sites for v in site.visits if v.task == "kody_ai_access"}
    own = (row for row in rows if row.kind == "ai_access" and redact(row.url) in checked)
    return list({row.url: row for row in own}.values())


def _line(standing: Standing, visit: Any, row: Any, word: Callable[[Item], Wording]) -> Line:
    state = standing.state_at(visit)
    said = word(row.item) if row and row.run == visit.run else Wording(_NOT_READ, [visit.reason])
    tone = "warning" if said.needs_a_look and state is State.FINE else _TONES[state]
    return Line(visit.url, visit.at, tone, said.label, list(filter(None, said.notes)), [])


def _advert(item: Item) -> Wording:
    prices = [f"{x['amount']} {x['currency'] or ''}".strip() for x in item["prices"][:1]]
    opens = N_("changed") if item["changes"] else N_("opens")
    label = {None: N_("unknown"), False: N_("unreachable"), True: opens}[item["reachable"]]
    # That it opens needs no reason.
    notes = [None if item["reachable"] else item["reason"], *item["changes"], *item["notes"]]
    notes += (phrase(f"its price is {price}") for price in prices)
    return Wording(label, notes, bool(item["changes"]))


def _pixel(item: Item) -> Wording:
    return Wording(item["state"].replace("_", " "), [item["reason"]], not item["sent"])


def _ranking(item: Item) -> Wording:
    url, clicks = item["final_url"], item["clicks"]
    moved = phrase(f"it redirects to {url}") if item["redirects"] else None
    notes = [item["reason"], moved, phrase(f"clicks from Google: {clicks:,}") if clicks else None]
    stays = N_("moved") if moved else N_("indexable")
    label = stays if item["indexable"] else N_("not indexable")
    return Wording(label, notes, bool(moved) or not item["indexable"])


_LISTED: dict[str, tuple[str, Callable[[Item], Wording]]] = {
    "kody_destination_check": (N_("Whether the pages that adverts lead to open."), _advert),
    "kody_pixel_check": (N_("Whether the pixel reports a visit to an advertised page."), _pixel),
    "todas_ranking_pages": (N_("Whether pages that rank in Google can stay there."), _ranking),
}
DETAILED = (*_LISTED, "kody_ai_access")
"""The tasks whose stored results a report shows."""
