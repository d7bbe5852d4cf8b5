"""Links between runs. An answer belongs to its address, and where it stands to each customer."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from kodybot.items.findings import Case
from kodybot.items.limits import within_limits
from kodybot.items.links import LinkAnswer
from kodybot.storage import findings
from kodybot.storage.batcher import about
from kodybot.storage.clients import subject_of
from kodybot.storage.tables.kody import link_answers, link_places
from kodybot.storage.transaction import Transaction
from kodybot.tasks.checks import Problem, case_of
from kodybot.tasks.link_status import LINK_DEAD, link_dead
from kodybot.utils.parts import in_parts
from kodybot.utils.terminal import sentence
from kodybot.utils.times import iso
from kodybot.web.responses import GONE
from kodybot.web.urls import redact, site_of

WEEK = timedelta(days=7)
_NAMED = ""
"""In place of a page: the call named the link."""

_TASK, _BOT = "kody_link_check", "kody"
_ANSWER = ("url", "verdict", "status", "location", "reason")
# A customer's pages and their links' answers arrive in any order. So the pages take this one lock,
# as do the few answers that can change a verdict.
_VERDICTS = ["verdicts on links"]
_place = link_places.c
_ANSWERS = select(link_answers).where(link_answers.c.url.in_(bindparam("urls", expanding=True)))
_LINKED = (
    select(
        _place.subject, _place.url, *(link_answers.c[name] for name in (*_ANSWER[1:], "checked_at"))
    )
    .outerjoin(link_answers, link_answers.c.url == _place.url)
    .distinct()
)


class Pages(NamedTuple):
    """A customer's pages that have just been read, each with its links."""

    subject: str
    links: Mapping[str, Sequence[str]]
    answers: Sequence[LinkAnswer] = ()
    """What the reading showed of the customer's own addresses."""


def answers(tx: Transaction, urls: list[str]) -> list[LinkAnswer | None]:
    """The last one for each, however old."""
    rows = {row.url: row for some in in_parts(urls) for row in tx.execute(_ANSWERS, {"urls": some})}
    return [_as_item(rows[url], tx.now) if url in rows else None for url in urls]


@about(lambda given: [f"link {given.url}", *_VERDICTS * (given.verdict == "dead")])
def save_answers(tx: Transaction, given: list[LinkAnswer]) -> None:
    """Every customer who links to one of them gets the verdict that follows."""
    urls = _store(tx, given)
    for subject in _subjects(tx, _place.url, urls):
        _judge(tx, subject, urls)


@about(lambda url: [f"link {url}", *findings.findings_of(subject_of(url))])
def save_named(tx: Transaction, urls: list[str]) -> None:
    """Links that a call has named. Each belongs to its own site."""
    tx.upsert(link_places, [_as_place(tx, subject_of(url), _NAMED, url) for url in urls])
    troubled = findings.open_at(tx, map(redact, urls))
    for url, answer in zip(urls, answers(tx, urls), strict=True):
        if redact(url) in troubled or (answer and answer.verdict == "dead"):
            _judge(tx, subject_of(url), [url])


@about(lambda pages: [*_VERDICTS, *findings.findings_of(pages.subject)])
def save_pages(tx: Transaction, readings: list[Pages]) -> None:
    for subject, links, given in readings:
        pages = list(links)
        subjects = {subject} | _subjects(tx, _place.page, pages)
        rows = [_as_place(tx, subject, page, url) for page, urls in links.items() for url in urls]
        for some in in_parts(pages):
            tx.execute(link_places.delete().where(_place.page.in_(some)))
        tx.upsert(link_places, rows)
        subjects |= _subjects(tx, _place.url, _store(tx, given))
        for each in sorted(subjects):
            _judge(tx, each)


@about(lambda _: _VERDICTS)
def drop_others(tx: Transaction, pages: list[tuple[str, set[str]]]) -> None:
    """For each page, forgets the links that are not among those that it has now."""
    for page, links in pages:
        rows = tx.execute(select(link_places).filter_by(page=page)).all()
        gone = [row for row in rows if row.url not in links]
        for some in in_parts([row.digest for row in gone]):
            tx.execute(link_places.delete().where(_place.digest.in_(some)))
        for subject in {row.subject for row in gone}:
            _judge(tx, subject)


def pages_with_dead_links(tx: Transaction, subjects: list[str]) -> list[list[str]]:
    query = select(_place.page).join(link_answers, link_answers.c.url == _place.url).distinct()
    query = query.where(link_answers.c.verdict == "dead", _place.page != _NAMED).order_by("page")
    return [list(tx.execute(query.where(_place.subject == each)).scalars()) for each in subjects]


def _store(tx: Transaction, given: Sequence[LinkAnswer]) -> list[str]:
    """Returns the addresses whose verdict may have changed: dead now, or before."""
    latest = {answer.url: within_limits(answer) for answer in given}
    before = answers(tx, list(latest))
    rows = [
        {name: getattr(answer, name) for name in _ANSWER}
        | dict(site=site_of(url), checked_at=datetime.fromisoformat(answer.checked_at).timestamp())
        for url, answer in latest.items()
    ]
    changed = [
        url
        for (url, now), old in zip(latest.items(), before, strict=True)
        if now.verdict == "dead" or (old and old.verdict in ("dead", "unknown"))
    ]
    tx.lock(_VERDICTS if changed else ())
    tx.upsert(link_answers, rows)
    return changed


def _as_place(tx: Transaction, subject: str, page: str, url: str) -> dict[str, Any]:
    row = dict(digest=findings.digest(page, url), page=page, url=url, seen_at=tx.now)
    return dict(row, subject=subject, site=site_of(subject))


def _subjects(tx: Transaction, column: Any, values: list[str]) -> set[str]:
    queries = (
        select(_place.subject).where(column.in_(some)).distinct() for some in in_parts(values)
    )
    return {subject for query in queries for subject in tx.execute(query).scalars()}


def _judge(tx: Transaction, subject: str, only: Collection[str] | None = None) -> None:
    """Brings the subject's dead links up to date: all, or those to some addresses."""
    tx.lock(findings.findings_of(subject))
    query = _LINKED.where(_place.subject == subject if only is None else _place.url.in_(only))
    linked = {redact(row.url): row for row in tx.execute(query) if row.subject == subject}
    earlier = findings.open_rows(tx, _BOT, subject, None if only is None else linked)
    known = {row.url for row in earlier if row.check == link_dead.id}
    is_stale = tx.now - WEEK.total_seconds()
    found = [
        _case(url, row)
        for url, row in linked.items()
        if row.verdict == "dead" and (url in known or row.checked_at > is_stale)
    ]
    mended = {
        url for url in known if url in linked and linked[url].verdict not in (None, "unknown")
    }
    removed = known - linked.keys() if only is None else set()
    checked = {(link_dead.id, url) for url in mended | removed}
    if found or checked:
        findings.record(tx, [findings.Outcome(_TASK, _BOT, subject, found, checked)])


def _case(url: str, answer: Any) -> Case:
    evidence = sentence(answer.reason)
    status = answer.status if answer.status in GONE else None
    problem = Problem(LINK_DEAD, evidence, severity="error", cause=url, status=status)
    case = within_limits(case_of(link_dead, url, problem))
    case.seen_at = answer.checked_at
    return case


def _as_item(row: Any, now: float) -> LinkAnswer:
    return LinkAnswer(
        **{name: getattr(row, name) for name in _ANSWER},
        checked_at=iso(row.checked_at),
        stored=True,
        age_seconds=int(now - row.checked_at),
    )
