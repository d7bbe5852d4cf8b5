"""Findings over time. This is where a verdict is made: `record` opens and resolves."""

from collections import defaultdict, namedtuple
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, Text, bindparam, select

from kodybot.items.findings import Case, Finding
from kodybot.storage.batcher import about
from kodybot.storage.causes import TEXTS, causes_of, rank
from kodybot.storage.tables.kody import link_answers, link_places
from kodybot.storage.tables.verdicts import findings, mutes
from kodybot.storage.transaction import Transaction
from kodybot.utils.parts import in_parts
from kodybot.web.urls import site_of

EVERY_PAGE = ""
"""In place of an address: the check ran, or is muted, for the whole subject."""
EVERY_CHECK = ""

_FIELDS = (*TEXTS, "cause", "status")
# A check of one bot that finds all that a check of the other would.
_COVERS = {"robots-closes-ai": "ai-robots-shut-out"}
_IS_OPEN = findings.c.resolved_at.is_(None)
_OF = select(findings).where(findings.c.subject.in_(bindparam("some", expanding=True)))
_OPEN_OF = _OF.where(_IS_OPEN)
_OPEN_OR_TOUCHED = _OF.where(_IS_OPEN | (findings.c.resolved_at == bindparam("now")))
_OPEN_AT = select(findings).where(_IS_OPEN, findings.c.url.in_(bindparam("some", expanding=True)))
_MUTES = select(mutes).where(mutes.c.subject.in_(bindparam("subjects", expanding=True)))
_PLACES = (
    select(link_places.c.subject, link_places.c.url, link_places.c.page)
    .where(link_places.c.url.in_(bindparam("some", expanding=True)), link_places.c.page != "")
    .order_by("page")
)
# Its fields are read many times faster than a row's.
_Stored: Any = namedtuple("_Stored", findings.c.keys())  # type: ignore[misc]
_UPDATE = findings.update().where(findings.c.id == bindparam("row"), _IS_OPEN)


class Outcome(NamedTuple):
    """What one visit found on one subject, which is a store's or a site's address."""

    task: str
    bot: str
    subject: str
    found: list[Case]
    checked: Collection[tuple[str, ...]]
    """Each (check, address) or (check, address, about) that ran. Only those resolve a finding."""
    opened: Collection[str] = ()
    """Addresses that gave their page. That resolves any finding, of any bot, that they do not."""


class Mutes:
    def __init__(self, connection: Connection, subjects: Iterable[str], now: float) -> None:
        rows = connection.execute(_MUTES, {"subjects": list(subjects)})
        self._keys = {
            (row.subject, row.check, row.url) for row in rows if not row.until or row.until > now
        }

    def cover(self, subject: str, check: str, url: str) -> bool:
        return not self._keys.isdisjoint(((subject, check, url), (subject, check, EVERY_PAGE)))


def findings_of(subject: str) -> list[str]:
    """The name to lock for a subject's findings and visits."""
    return [f"findings {subject}"]


@about(lambda outcome: findings_of(outcome.subject))
def settle(tx: Transaction, outcomes: list[Outcome]) -> list[list[Finding]]:
    """Like `record`, and returns what each outcome saw or resolved, one finding for each cause.

    They come worst first, without the muted.
    """
    muted = Mutes(tx.connection, {outcome.subject for outcome in outcomes}, tx.now)
    settled: dict[int, list[Finding]] = {}
    for some in _rounds(outcomes):
        record(tx, some)
        rows = _by("subject", tx, _OPEN_OR_TOUCHED, [each.subject for each in some], now=tx.now)
        settled |= {id(each): _as_findings(tx, each, rows[each.subject], muted) for each in some}
    return [settled[id(each)] for each in outcomes]


@about(lambda outcome: findings_of(outcome.subject))
def record(tx: Transaction, outcomes: list[Outcome]) -> None:
    """Opens what was found, and resolves what was looked for and not found."""
    for some in _rounds(outcomes):
        urls = [{key[1] for key in (*map(_key, each.found), *each.checked)} for each in some]
        whole = [each.subject for each, own in zip(some, urls, strict=True) if EVERY_PAGE in own]
        of = _by("subject", tx, _OPEN_OF, whole)
        at = open_at(tx, set().union(*urls, *(each.opened for each in some)))
        for outcome, own in zip(some, urls, strict=True):
            rows = of[outcome.subject] if EVERY_PAGE in own else _among(at, own)
            _record(tx, outcome, _own(rows, outcome.bot, outcome.subject), at)


def _record(
    tx: Transaction, outcome: Outcome, rows: list[Any], at: Mapping[str, list[Any]]
) -> None:
    *_, found, checked, opened = outcome
    seen, before = {_key(case): case for case in found}, {_key(row): row for row in rows}
    _save(tx, outcome, seen.values(), before)
    failing = {case.url for case in found if case.status is not None}
    unseen = (row for key, row in before.items() if key not in seen and _has_run(key, checked))
    gone = [row for row in unseen if row.status is None or row.url not in failing]
    gone += _now_opening(tx, _among(at, set(opened) - failing)) + _vouched_for(at, found, checked)
    ended = dict(resolved_at=tx.now, while_open=None)
    tx.execute_many(_UPDATE, [dict(ended, row=row.id) for row in gone])


def still_open(tx: Transaction, wanted: list[tuple[str, str]]) -> list[list[Case]]:
    """For each (bot, subject), the muted included."""
    of = _by("subject", tx, _OPEN_OF, {subject for _, subject in wanted})
    return [
        [Case(**{name: getattr(row, name) for name in _FIELDS}) for row in _own(of[key[1]], *key)]
        for key in wanted
    ]


def open_rows(
    tx: Transaction, bot: str, subject: str, urls: Collection[str] | None = None
) -> list[Any]:
    """All of a subject's, or those on some addresses."""
    if urls is None:
        return _own(tx.execute(_OPEN_OF, {"some": [subject]}), bot, subject)
    return _own(_among(open_at(tx, urls), urls), bot, subject)


def open_at(tx: Transaction, urls: Iterable[str]) -> dict[str, list[Any]]:
    """The open rows on each address, whoever's they are."""
    return _by("url", tx, _OPEN_AT, urls)


def history(
    connection: Connection, sites: Iterable[str] | None = None, *conditions: Any
) -> list[Any]:
    """The rows of `findings`, oldest first."""
    query = select(findings).where(*conditions).order_by(findings.c.id)
    query = query.execution_options(yield_per=2000)
    result = connection.execute(query.where(findings.c.site.in_(sites)) if sites else query)
    rows: list[Any] = []
    # Most texts are the same on many rows, and are kept once.
    once = dict[str, str]().setdefault
    for some in result.partitions():
        columns = zip(findings.c, zip(*some, strict=True), strict=True)
        values = (
            map(once, each, each) if isinstance(c.type, Text) else each for c, each in columns
        )
        rows += map(_Stored._make, zip(*values, strict=True))
    return rows


def subjects_of(connection: Connection, ids: Iterable[int]) -> set[str]:
    query = select(findings.c.subject).distinct()
    parts = (query.where(findings.c.id.in_(some)) for some in in_parts(ids))
    return {subject for part in parts for subject in connection.scalars(part)}


class LinkedFrom:
    """For each of some cases, the subject's pages that a review has found its address on."""

    def __init__(self, connection: Connection, cases: Iterable[Any]) -> None:
        self._pages: dict[tuple[str, str], list[str]] = defaultdict(list)
        for some in in_parts({case.url for case in cases}):
            for subject, url, page in connection.execute(_PLACES, {"some": some}):
                self._pages[subject, url].append(page)

    def __call__(self, case: Any) -> list[str]:
        return self._pages.get((case.subject, case.url), [])


def mute(tx: Transaction, subject: str, check: str, url: str, until: float | None) -> None:
    row = dict(subject=subject, check=check, url=url, site=site_of(subject), until=until)
    tx.upsert(mutes, [row])


def unmute(tx: Transaction, subject: str, check: str, url: str) -> int:
    """`EVERY_PAGE` also lifts the mutes on single pages. Returns how many were lifted."""
    statement = mutes.delete().filter_by(subject=subject, check=check)
    return int(tx.execute(statement.filter_by(url=url) if url else statement).rowcount)


def digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:32]


def _key(case: Any) -> tuple[str, str, str]:
    return case.check, case.url, case.about


def _rounds(outcomes: list[Outcome]) -> list[list[Outcome]]:
    """A round's rows are read together, so a subject's next outcome goes in the next round."""
    rounds: dict[int, list[Outcome]] = defaultdict(list)
    turns: dict[str, int] = defaultdict(int)
    for outcome in outcomes:
        turns[outcome.subject] += 1
        rounds[turns[outcome.subject]].append(outcome)
    return list(rounds.values())


def _by(
    column: str, tx: Transaction, query: Executable, values: Iterable[str], **others: float
) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = defaultdict(list)
    for some in in_parts(values):
        for row in tx.execute(query, dict(others, some=some)):
            found[getattr(row, column)].append(row)
    return found


def _among(at: Mapping[str, list[Any]], urls: Iterable[str]) -> list[Any]:
    return [row for url in urls for row in at.get(url, ())]


def _own(rows: Iterable[Any], bot: str, subject: str) -> list[Any]:
    return [row for row in rows if (row.bot, row.subject) == (bot, subject)]


def _as_findings(tx: Transaction, outcome: Outcome, rows: list[Any], muted: Mutes) -> list[Finding]:
    subject, seen = outcome.subject, set(map(_key, outcome.found))
    rows = _own(rows, outcome.bot, subject)
    settled = []
    for cause in causes_of(row for row in rows if not muted.cover(subject, row.check, row.url)):
        if cause.ended:
            settled.append(cause.as_finding("resolved"))
        elif own := [case for case in cause.current if _key(case) in seen]:
            news = cause.news_among(case for case in own if case.first_seen == tx.now)
            settled.append(cause.as_finding("new" if news else "open", (news or own)[0]))
    return sorted(settled, key=lambda finding: (finding.state == "resolved", -rank(finding)))


def _has_run(key: tuple[str, str, str], checked: Collection[tuple[str, ...]]) -> bool:
    check, url, _ = key
    return any(each in checked for each in (key, key[:2], (check, EVERY_PAGE), (EVERY_CHECK, url)))


def _save(tx: Transaction, outcome: Outcome, cases: Iterable[Case], known: dict[Any, Any]) -> None:
    task, bot, subject, *_ = outcome
    new, again = [], []
    for case in cases:
        values = {name: getattr(case, name) for name in _FIELDS}
        values |= dict(task=task, last_seen=case.seen_at or tx.now, first_seen=tx.now)
        if not (row := known.get(_key(case))):
            place = dict(bot=bot, subject=subject, site=site_of(subject))
            new.append(dict(values, **place, while_open=digest(bot, subject, *_key(case))))
            continue
        # A task that sees less of the page must not talk another's finding down.
        if task != row.task and rank(case) < rank(row):
            values |= {name: getattr(row, name) for name in ("task", *_FIELDS)}
        # It is news again when it gets more severe.
        if rank(case) <= rank(row):
            values["first_seen"] = row.first_seen
        again.append(dict(values, row=row.id))
    tx.insert_new(findings, new)
    tx.execute_many(_UPDATE, again)


def _vouched_for(
    at: Mapping[str, list[Any]], found: list[Case], checked: Collection[tuple[str, ...]]
) -> list[Any]:
    at_fault = {case.url for case in found}
    covered = {(_COVERS[key[0]], key[1]) for key in checked if key[0] in _COVERS}
    rows = _among(at, {url for _, url in covered} - at_fault)
    return [row for row in rows if (row.check, row.url) in covered]


def _now_opening(tx: Transaction, rows: list[Any]) -> list[Any]:
    """Of the rows on addresses that have opened, those that say that they do not."""
    rows = [row for row in rows if row.status is not None]
    # Or the link's stored answer would open its finding again.
    if links := [row.url for row in rows]:
        dead = link_answers.update().where(link_answers.c.url.in_(links)).filter_by(verdict="dead")
        tx.execute(dead.values(verdict="alive", status=200, reason=None, checked_at=tx.now))
    return rows
