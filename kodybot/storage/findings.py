"""Findings over time. This is where a verdict is made: `record` opens and resolves."""

from collections.abc import Collection, Iterable, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kodybot.items.findings import Case, Finding
from kodybot.storage.batcher import about
from kodybot.storage.causes import TEXTS, causes_of, rank
from kodybot.storage.database import Transaction
from kodybot.storage.tables.kody import link_answers, link_places
from kodybot.storage.tables.verdicts import findings, mutes
from kodybot.web.urls import site_of

EVERY_PAGE = ""
"""In place of an address: the check ran, or is muted, for the whole subject."""
EVERY_CHECK = ""

_FIELDS = (*TEXTS, "cause", "status")
_AT_ONCE = 500
# A check of one bot that finds all that a check of the other would.
_COVERS = {"robots-closes-ai": "ai-robots-shut-out"}
_IS_OPEN = findings.c.resolved_at.is_(None)
_OPEN = select(findings).where(_IS_OPEN).filter_by(subject=bindparam("of"), bot=bindparam("by"))
_OPEN_AT = select(findings).where(_IS_OPEN, findings.c.url.in_(bindparam("urls", expanding=True)))
_MUTES = select(mutes).where(mutes.c.subject.in_(bindparam("subjects", expanding=True)))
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
    settled = []
    for outcome in outcomes:
        record(tx, outcome)
        settled.append(_as_findings(tx, outcome, muted))
    return settled


def record(tx: Transaction, outcome: Outcome) -> None:
    """Opens what was found, and resolves what was looked for and not found."""
    _, bot, subject, found, checked, opened = outcome
    tx.lock(findings_of(subject))
    seen = {_key(case): case for case in found}
    urls = {key[1] for key in (*seen, *checked)}
    rows = open_rows(tx, bot, subject, None if EVERY_PAGE in urls else urls)
    before = {_key(row): row for row in rows}
    _save(tx, outcome, seen.values(), before)
    failing = {case.url for case in found if case.status is not None}
    unseen = (row for key, row in before.items() if key not in seen and _has_run(key, checked))
    gone = [row for row in unseen if row.status is None or row.url not in failing]
    gone += _now_opening(tx, set(opened) - failing) + _vouched_for(tx, found, checked)
    ended = dict(resolved_at=tx.now, while_open=None)
    tx.execute_many(_UPDATE, [dict(ended, row=row.id) for row in gone])


def still_open(tx: Transaction, wanted: list[tuple[str, str]]) -> list[list[Case]]:
    """For each (bot, subject), the muted included."""
    return [
        [Case(**{name: getattr(row, name) for name in _FIELDS}) for row in open_rows(tx, *key)]
        for key in wanted
    ]


def open_rows(
    tx: Transaction, bot: str, subject: str, urls: Iterable[str] | None = None
) -> list[Any]:
    """All of a subject's, or those on some addresses."""
    if urls is None:
        return list(tx.execute(_OPEN, {"of": subject, "by": bot}))
    return [row for row in _open_at(tx, urls) if (row.bot, row.subject) == (bot, subject)]


def history(connection: Connection, sites: Iterable[str] | None = None) -> list[Any]:
    """The rows of `findings`, oldest first."""
    query = select(findings).order_by(findings.c.id)
    return list(connection.execute(query.where(findings.c.site.in_(sites)) if sites else query))


def linked_from(connection: Connection, case: Any) -> list[str]:
    """The subject's pages that a review has found the case's address on."""
    query = select(link_places.c.page).filter_by(subject=case.subject, url=case.url)
    return list(filter(None, connection.scalars(query.order_by("page"))))


def mute(tx: Transaction, subject: str, check: str, url: str, until: float | None) -> None:
    row = dict(subject=subject, check=check, url=url, site=site_of(subject), until=until)
    tx.upsert(mutes, [row])


def unmute(tx: Transaction, subject: str, check: str, url: str) -> int:
    """`EVERY_PAGE` also lifts the mutes on single pages. Returns how many were lifted."""
    statement = mutes.delete().filter_by(subject=subject, check=check)
    return int(tx.execute(statement.filter_by(url=url) if url else statement).rowcount)


def in_parts(values: Iterable[str]) -> Iterator[list[str]]:
    """A statement takes only so many values."""
    listed = list(values)
    return (listed[start : start + _AT_ONCE] for start in range(0, len(listed), _AT_ONCE))


def digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:32]


def _key(case: Any) -> tuple[str, str, str]:
    return case.check, case.url, case.about


def _open_at(tx: Transaction, urls: Iterable[str]) -> list[Any]:
    return [row for some in in_parts(urls) for row in tx.execute(_OPEN_AT, {"urls": some})]


def _as_findings(tx: Transaction, outcome: Outcome, muted: Mutes) -> list[Finding]:
    bot, subject, seen = outcome.bot, outcome.subject, set(map(_key, outcome.found))
    is_touched = findings.c.resolved_at == tx.now
    query = select(findings).filter_by(subject=subject, bot=bot)
    rows = tx.execute(query.where(_IS_OPEN | is_touched))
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
    tx: Transaction, found: list[Case], checked: Collection[tuple[str, ...]]
) -> list[Any]:
    at_fault = {case.url for case in found}
    covered = {(_COVERS[key[0]], key[1]) for key in checked if key[0] in _COVERS}
    rows = _open_at(tx, {url for _, url in covered} - at_fault)
    return [row for row in rows if (row.check, row.url) in covered]


def _now_opening(tx: Transaction, urls: set[str]) -> list[Any]:
    """The findings that one of these addresses does not open."""
    rows = [row for row in _open_at(tx, urls) if row.status is not None]
    # Or the link's stored answer would open its finding again.
    if links := [row.url for row in rows]:
        dead = link_answers.update().where(link_answers.c.url.in_(links)).filter_by(verdict="dead")
        tx.execute(dead.values(verdict="alive", status=200, reason=None, checked_at=tx.now))
    return rows
