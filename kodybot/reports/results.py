"""A site's stored results, as lists that its owner can act on."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from kodybot.reports.stored import Visit
from kodybot.utils.terminal import count
from kodybot.web.urls import site_of

Tone = Literal["error", "warning", "unknown", "good"]

_TONES = ("error", "warning", "unknown", "good")
# Links are reviewed weekly, so an answer this much older is for a link that has been taken out.
_LINK_LIFE = 6 * 86400
_PIXEL_TONES: dict[str, Tone] = {
    "sent": "good",
    "silent": "error",
    "not_installed": "error",
    "waiting_for_consent": "warning",
}


class Verdict(NamedTuple):
    tone: Tone
    label: str
    notes: list[str | None]


class Line(NamedTuple):
    url: str
    at: float
    tone: Tone
    label: str
    notes: list[str]
    found_on: list[str]


class Section(NamedTuple):
    title: str
    about: str
    lines: list[Line]


def sections(site: str, rows: list[Any]) -> Iterator[Section]:
    """`rows` are oldest first. Each section has the worst first."""
    own = [row for row in rows if row.site == site or _found_on(site, row)]
    links = [row for row in own if row.kind == "link"]
    current = [row for row in links if row.stored_at > links[-1].stored_at - _LINK_LIFE]
    # A link that one task found dead, another may since have found alive.
    dead = [row for row in _latest(current) if row.item["verdict"] == "dead"]
    if links:
        about = f"{count(len(dead), 'dead link')} among {len(_latest(current)):,} asked."
        about += " Point each to a page that exists, or remove it." * bool(dead)
        yield Section("Dead links", about, _lines(site, dead, _link))
    kinds = (
        ("Advert pages", "Whether the pages that adverts lead to open.", "destination", _advert),
        ("Pixel", "Whether the pixel reports a visit to an advertised page.", "pixel", _pixel),
        ("Ranking pages", "Whether pages that rank in Google can stay there.", "page", _ranking),
    )
    for title, about, kind, judge in kinds:
        chosen = [row for row in own if row.kind == kind]
        if chosen := [row for row in chosen if kind != "page" or "indexable" in row.item]:
            yield Section(title, about, _lines(site, _latest(chosen), judge))


def to_fix(listed: Iterable[Section]) -> dict[str, int]:
    """How many lines are faults, by the title of each section that has any."""
    faults = {each.title: sum(line.tone == "error" for line in each.lines) for each in listed}
    return {title: number for title, number in faults.items() if number}


def by_site(rows: list[Any]) -> dict[str, list[Any]]:
    """A link belongs to the sites that it stands on, where they are known."""
    own: dict[str, list[Any]] = {}
    for row in rows:
        for site in set(map(site_of, row.item.get("found_on", ()))) or {row.site}:
            own.setdefault(site, []).append(row)
    return own


def ai_access(site: str, rows: list[Any]) -> list[Any]:
    return _latest([row for row in rows if row.kind == "ai_access" and row.site == site])


def unread(site: str, rows: list[Any], visits: list[Visit]) -> list[Line]:
    """What each task's last run left unread."""
    began = {visit.task: visit.began for visit in visits}
    own = (row for row in rows if row.site == site and row.stored_at >= began.get(row.task, 0))
    last = {(row.task, row.url): row for row in own}
    skipped = _latest([row for row in last.values() if row.kind == "skipped"])
    return _lines(site, skipped, lambda item: Verdict("unknown", "not read", [item["reason"]]))


def _latest(rows: list[Any]) -> list[Any]:
    return list({row.url: row for row in rows}.values())


def _found_on(site: str, row: Any) -> list[str]:
    """Another customer's pages are none of this one's business."""
    return [page for page in row.item.get("found_on", ()) if site_of(page) == site]


def _lines(site: str, rows: list[Any], judge: Callable[[dict[str, Any]], Verdict]) -> list[Line]:
    lines = []
    for row in rows:
        tone, label, notes = judge(row.item)
        said = [note for note in notes if note]
        lines.append(Line(row.url, row.stored_at, tone, label, said, _found_on(site, row)))
    return sorted(lines, key=lambda line: (_TONES.index(line.tone), line.url))


def _link(item: dict[str, Any]) -> Verdict:
    return Verdict("error", "dead", [item["reason"]])


def _advert(item: dict[str, Any]) -> Verdict:
    price = [
        f"its price is {x['amount']} {x['currency'] or ''}".strip() for x in item["prices"][:1]
    ]
    notes = [item["reason"], *item["changes"], *item["notes"], *price]
    if item["reachable"] is None:
        return Verdict("unknown", "unknown", notes)
    if not item["reachable"]:
        return Verdict("error", "unreachable", notes)
    return (
        Verdict("warning", "changed", notes) if item["changes"] else Verdict("good", "opens", notes)
    )


def _pixel(item: dict[str, Any]) -> Verdict:
    state = item["state"]
    return Verdict(_PIXEL_TONES.get(state, "unknown"), state.replace("_", " "), [item["reason"]])


def _ranking(item: dict[str, Any]) -> Verdict:
    moved = f"it redirects to {item['final_url']}" if item["redirects"] else None
    clicks = f"{count(item['clicks'], 'click')} from Google" if item["clicks"] else None
    notes = [item["reason"], moved, clicks]
    if not item["indexable"]:
        return Verdict("error", "not indexable", notes)
    return Verdict("warning", "moved", notes) if moved else Verdict("good", "indexable", notes)
