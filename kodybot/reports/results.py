"""A client's links, adverts and the like, as lists. Each line's state is its standing's."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kodybot.operations.verdicts import Standing, State
from kodybot.storage import visits
from kodybot.storage.causes import Cause
from kodybot.utils.terminal import count
from kodybot.web.urls import redact

_TONES = {State.PROBLEM: "error", State.UNREAD: "unknown", State.FINE: "good"}
_ORDER = ("error", "warning", "unknown", "good")
_WITH_FAULTS = "kody", "link-dead"

Item = dict[str, Any]


class Line(NamedTuple):
    url: str
    at: float
    tone: str
    label: str
    notes: list[str]
    found_on: list[str]


class Section(NamedTuple):
    title: str
    about: str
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


def dead_links(standing: Standing, links: list[Any]) -> Iterator[Section]:
    pages = places(links)
    leads = [cause.lead for cause in standing.to_fix if is_dead_link(cause)]
    lines = [
        Line(case.url, case.last_seen, "error", "dead", [case.evidence], pages.get(case.url, []))
        for case in sorted(leads, key=lambda case: case.url)
    ]
    if asked := {link.url for link in links if link.verdict}:
        dead = {link.url for link in links if link.verdict == "dead"}
        about = f"{count(len(dead), 'dead link')} among {len(asked):,} asked."
        yield Section("Dead links", f"{about} {leads[0].fix}" if leads else about, lines)


def unconfirmed(standing: Standing, links: list[Any]) -> list[Line]:
    """Failures that were seen once, and links that gave no clear answer."""
    pages, label = places(links), "not confirmed"
    unknown = {redact(link.url): link for link in links if link.verdict == "unknown"}
    return [
        *(
            Line(visit.url, visit.at, "warning", label, [visit.reason], [])
            for visit in standing.unconfirmed
        ),
        *(
            Line(url, link.checked_at, "unknown", label, [link.reason], pages[url])
            for url, link in sorted(unknown.items())
        ),
    ]


def unread(standing: Standing) -> list[Line]:
    others = (each for each in standing.unread if each.failure != visits.UNCONFIRMED)
    last = {visit.url: visit for visit in others if visit.task not in _LISTED}
    ordered = sorted(last.values(), key=lambda visit: (visit.state == visits.LEFT, visit.url))
    return [Line(each.url, each.at, "unknown", "not read", [each.reason], []) for each in ordered]


def sections(standing: Standing, rows: list[Any]) -> Iterator[Section]:
    """`rows` are stored results, oldest first. Each section has the worst first."""
    items = {(row.task, redact(row.url)): row for row in rows}
    for task, (title, about, word) in _LISTED.items():
        own = (v for v in standing.visits if v.task == task and v.state != visits.TROUBLED)
        lines = [_line(standing, visit, items.get((task, visit.url)), word) for visit in own]
        if lines:
            ordered = sorted(lines, key=lambda line: (_ORDER.index(line.tone), line.url))
            yield Section(title, about, ordered)


def ai_access(standing: Standing, rows: list[Any]) -> list[Any]:
    checked = {visit.url for visit in standing.visits if visit.task == "kody_ai_access"}
    own = (row for row in rows if row.kind == "ai_access" and redact(row.url) in checked)
    return list({row.url: row for row in own}.values())


def _line(standing: Standing, visit: Any, row: Any, word: Callable[[Item], Wording]) -> Line:
    state = standing.state_at(visit)
    said = word(row.item) if row and row.run == visit.run else Wording("not read", [visit.reason])
    tone = "warning" if said.needs_a_look and state is State.FINE else _TONES[state]
    return Line(visit.url, visit.at, tone, said.label, list(filter(None, said.notes)), [])


def _advert(item: Item) -> Wording:
    price = [
        f"its price is {x['amount']} {x['currency'] or ''}".strip() for x in item["prices"][:1]
    ]
    opens = "changed" if item["changes"] else "opens"
    label = {None: "unknown", False: "unreachable", True: opens}[item["reachable"]]
    notes = [item["reason"], *item["changes"], *item["notes"], *price]
    return Wording(label, notes, bool(item["changes"]))


def _pixel(item: Item) -> Wording:
    return Wording(item["state"].replace("_", " "), [item["reason"]], not item["sent"])


def _ranking(item: Item) -> Wording:
    moved = f"it redirects to {item['final_url']}" if item["redirects"] else None
    clicks = f"{count(item['clicks'], 'click')} from Google" if item["clicks"] else None
    label = "not indexable" if not item["indexable"] else "moved" if moved else "indexable"
    return Wording(label, [item["reason"], moved, clicks], bool(moved) or not item["indexable"])


_LISTED: dict[str, tuple[str, str, Callable[[Item], Wording]]] = {
    "kody_destination_check": (
        "Advert pages",
        "Whether the pages that adverts lead to open.",
        _advert,
    ),
    "kody_pixel_check": (
        "Pixel",
        "Whether the pixel reports a visit to an advertised page.",
        _pixel,
    ),
    "todas_ranking_pages": (
        "Ranking pages",
        "Whether pages that rank in Google can stay there.",
        _ranking,
    ),
}
DETAILED = (*_LISTED, "kody_ai_access")
"""The tasks whose stored results a report shows."""
